#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where the keys are: a search of QEMU's whole memory, and of the daemon's two processes.

source "$(dirname "$0")/../lib/test.sh"
source selftests/servers/remote.sh
source selftests/daemon/lib/host.sh

readonly MASTER=selftests/fixtures/master.key

# sign_in_a_guest VM-OPTION...: leaves the values to look for in $tmp/values.
sign_in_a_guest() {
	mkdir -p "$KEYWAY_RUN_DIR"
	start_guest --kernel "$KEYWAY_KERNEL" --memory 256 --master-key $MASTER "$@" \
		--qemu-arg -pidfile --qemu-arg "$tmp/qemu.pid"
	trap 'discard_guest; rm -r "$KEYWAY_RUN_DIR"' EXIT
	guest new_key site rsa2048
	guest start_signing site
	guest cat /run/site.key >"$tmp/key"
	{
		build/selftests/device/unseal $MASTER "$tmp/key"
		echo "master $(od -An -v -tx1 $MASTER | tr -d ' \n')"
		echo "public $(keywayctl key public "$tmp/key" | openssl rsa -pubin -modulus -noout |
			cut -c 9-72)"
	} >"$tmp/values"
}

# found_in PID: the names of the values that are in its writable memory.
found_in() {
	local range rights

	while read -r range rights _; do
		[[ $rights != rw* ]] ||
			dd if="/proc/$1/mem" bs=1M iflag=skip_bytes,count_bytes status=none \
				skip=$((16#${range%-*})) count=$((16#${range#*-} - 16#${range%-*})) || true
	done <"/proc/$1/maps" >"$tmp/dump" 2>/dev/null
	build/selftests/find-values "$tmp/dump" <"$tmp/values" | cut -d' ' -f1 | sort -u | xargs
}

# The public key shows that the dump has the guest in it.
with_the_daemon_only_the_engines_hold_a_key() {
	sign_in_a_guest --daemon
	expect_eq "$(found_in "$(<"$tmp/qemu.pid")")" public "what QEMU holds"
	expect_eq "$(found_in "$(link_pid)")" public "what the link holds"
	expect_eq "$(found_in "$(engines_pid)")" "d dp dq master p public q qinv" "what the engines hold"
}

the_same_search_finds_the_keys_in_a_qemu_with_the_card_built_in() {
	sign_in_a_guest
	expect_eq "$(found_in "$(<"$tmp/qemu.pid")")" "d dp dq master p public q qinv"
}

((EUID == 0)) || skip_all "only root can read the daemon's memory"
run_cases with_the_daemon_only_the_engines_hold_a_key \
	the_same_search_finds_the_keys_in_a_qemu_with_the_card_built_in
