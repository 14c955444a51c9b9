#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# OpenSSH. Until a user has logged in, sshd's child runs under a filter that kills on most calls.

source "$(dirname "$0")/lib.sh"

# start_sshd HOST-KEY: $tmp/known_hosts then has it, and $tmp/ca may certify users.
start_sshd() {
	take "$1"
	mv "$key" "$tmp/host"
	echo "[127.0.0.1]:2222 $(public_key "$1")" >"$tmp/known_hosts"
	install -m 600 "$PKI/ca.key" "$tmp/ca"
	public_key ca >"$tmp/ca.pub"
	mkdir -p /run/sshd
	start 'Server listening' /usr/sbin/sshd -D -e -f /dev/null -h "$tmp/host" \
		-o ListenAddress=127.0.0.1:2222 -o PidFile=none -o StrictModes=no \
		-o "TrustedUserCAKeys=$tmp/ca.pub" -o "AuthorizedKeysFile=$tmp/authorized"
}

public_key() {
	local name=${1#sealed-}

	[[ -e $STOCK/$name.pub ]] || "${WITHOUT_PROVIDER[@]}" ssh-keygen -y -f "$PKI/$name.key" \
		>"$STOCK/$name.pub"
	echo "$(<"$STOCK/$name.pub")"
}

# log_in PREFIX...: with $key
log_in() {
	expect_status 0 "$@" ssh -F /dev/null -n -p 2222 -i "$key" -o BatchMode=yes \
		-o "UserKnownHostsFile=$tmp/known_hosts" -o UpdateHostKeys=no stock@127.0.0.1 id -un
	expect_match "$output" 'stock$'
}

# HOST-KEY USER-KEY CA-KEY: the sandboxed child verifies the certificate as it parses it.
a_certificate_logs_in() {
	start_sshd "$1"
	take "$3"
	install -m 600 "$key" "$tmp/ca"
	public_key "$3" >"$tmp/ca.pub"
	take "$2"
	public_key "$2" >"$key.pub"
	expect_card 1 ssh-keygen -q -s "$tmp/ca" -I test -n stock "$key.pub"
	expect_card 1 log_in "${MEMBER[@]}"
	expect_match "$(<"$log")" 'Accepted publickey for stock .*-CERT'
}

# HOST-KEY
sshd_uses_the_card() {
	start_sshd "$1"
	take p384
	public_key p384 >"$tmp/authorized"
	expect_card 1 log_in "${WITHOUT_PROVIDER[@]}" "${MEMBER[@]}"
}

a_user_without_the_device_logs_in() {
	start_sshd p256
	take rsa2048
	public_key rsa2048 >"$tmp/authorized"
	log_in "${OUTSIDER[@]}"
}

cases=("a_certificate_logs_in p256 sealed-p256 rsa2048")
[[ ${1:-} == short ]] || cases+=("a_certificate_logs_in "{"rsa2048 rsa2048 p256","p256 p256 rsa2048"}
	"a_certificate_logs_in p256 sealed-rsa2048 sealed-"{p256,rsa2048}
	"${KEYS[@]/#/sshd_uses_the_card }" a_user_without_the_device_logs_in)
run_cases "${cases[@]}" nothing_has_crashed
