#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# OpenSSH. Until a user has logged in, sshd's child runs under a filter that kills on most calls.

source "$(dirname "$0")/lib.sh"

# start_sshd HOST-KEY: $tmp/known_hosts then has it, and it trusts the CA in $tmp/ca.pub.
start_sshd() {
	take "$1"
	mv "$key" "$tmp/host"
	echo "[127.0.0.1]:2222 $(public_key "$1")" >"$tmp/known_hosts"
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
	expect_card_for "$3" ssh-keygen -q -s "$tmp/ca" -I test -n stock "$key.pub"
	expect_card_for "$2" log_in "${MEMBER[@]}"
	expect_match "$(<"$log")" 'Accepted publickey for stock .*-CERT'
}

# HOST-KEY
sshd_serves_a_client_without_the_provider() {
	start_sshd "$1"
	take p384
	public_key p384 >"$tmp/authorized"
	expect_card_for "$1" log_in "${WITHOUT_PROVIDER[@]}" "${MEMBER[@]}"
}

a_user_without_the_device_logs_in() {
	start_sshd p256
	take rsa2048
	public_key rsa2048 >"$tmp/authorized"
	log_in "${OUTSIDER[@]}"
}

# OpenSSH copies a host key's private values, and checks an EC key's.
a_sealed_key_that_it_cannot_use_is_refused() {
	take sealed-rsa2048
	mkdir -p /run/sshd
	expect_status 1 /usr/sbin/sshd -t -f /dev/null -h "$key"
	expect_match "$output" 'Unable to load host key'
	take sealed-p256
	expect_status 255 "${MEMBER[@]}" ssh-keygen -y -f "$key"
	expect_match "$output" '^Load key'
}

cases=("a_certificate_logs_in p256 sealed-rsa2048 rsa2048")
[[ ${1:-} == short ]] || cases+=("a_certificate_logs_in "{"rsa2048 rsa2048 p256","p256 p256 rsa2048"}
	"a_certificate_logs_in p256 p256 sealed-rsa2048"
	"sshd_serves_a_client_without_the_provider "{rsa2048,p256}
	a_user_without_the_device_logs_in a_sealed_key_that_it_cannot_use_is_refused)
run_cases "${cases[@]}" nothing_has_crashed
