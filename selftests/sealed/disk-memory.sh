#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A search of the guest's whole memory for the AES keys of two volumes that are in use.

source selftests/sealed/lib.sh

in_guest() {
	guest bash -ec "source selftests/apps/programs.sh; cd /run; $1"
}

# open_and_use DEVICE NAME FORMAT-OPTIONS
open_and_use() {
	in_guest "luks_format $1 --luks2-keyslots-size 900k --volume-key-file $2.key $3
		luks_open $1 $2
		while dd if=/dev/mapper/$2 of=/dev/mapper/$2 count=64 bs=64k iflag=direct oflag=direct; do
			:
		done &>/dev/null &"
}

only_the_ordinary_volumes_key_is_found() {
	start_guest "${MACHINE[@]}" --guest-qmp --memory "$MEMORY"
	guest modprobe brd rd_nr=2
	in_guest 'keywayctl key generate --type aes-xts sealed.key; head -c 64 /dev/urandom >plain.key'
	open_and_use /dev/ram0 sealed '--cipher paes-xts-plain64 --key-size 1664'
	open_and_use /dev/ram1 plain '--key-size 512'
	{
		echo '-----BEGIN KEYWAY SEALED KEY-----'
		guest base64 -w 64 /run/sealed.key
		echo '-----END KEYWAY SEALED KEY-----'
	} >"$tmp/sealed.pem"
	{
		build/selftests/device/unseal "$MASTER" "$tmp/sealed.pem"
		echo "ordinary $(guest base64 /run/plain.key | base64 -d | od -An -v -tx1 | tr -d ' \n')"
	} >"$tmp/values"
	expect_match "$(<"$tmp/values")" '^scalar [0-9a-f]{128}.ordinary [0-9a-f]{128}$'
	in_guest 'shred -u plain.key'

	await_work
	quietly guest vm-qmp dump-guest-memory "{'paging': false, 'protocol': 'file:$tmp/dump'}"
	(($(stat -c %s "$tmp/dump") >= MEMORY << 20)) || fail "the dump is not of all memory"
	expect_eq "$(build/selftests/find-values "$tmp/dump" <"$tmp/values" | cut -d' ' -f1 | sort -u)" \
		ordinary "the keys in the dump"
}

run_cases only_the_ordinary_volumes_key_is_found
