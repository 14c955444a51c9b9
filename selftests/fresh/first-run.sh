#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: selftests/fresh/first-run.sh bookworm|trixie root|user
#
# On a new machine, "make demo" and "make test" do all their own set-up.

source "$(dirname "$0")/../lib/test.sh"
source "$(dirname "$0")/../servers/clients.sh"

in_root() {
	selftests/fresh/root run "$tmp/root" "$@"
}

# timed COMMAND...: shows the time, and the end of the output only on a failure.
timed() {
	local start=$SECONDS

	in_root "$@" >"$tmp/log" 2>&1 || fail "$(tail -n 100 "$tmp/log")"
	echo "$1 $2: $((SECONDS - start)) s; $(tail -n 1 "$tmp/log")"
}

# A root has its own OpenSSL, which must not do what the machine has turned off.
turn_dhe_off() {
	printf '%s\n' '[openssl_init]' 'ssl_conf = no_dhe' '[no_dhe]' 'system_default = no_dhe_ciphers' \
		'[no_dhe_ciphers]' 'CipherString = DEFAULT:!kDHE:!kDHEPSK' >>"$tmp/root/etc/ssl/openssl.cnf"
	output=$(in_root openssl ciphers)
	[[ :$output != *:DHE-* ]] || fail "the root still allows DHE"
}

# demo_and_tests_set_themselves_up SUITE OWNER
demo_and_tests_set_themselves_up() {
	selftests/fresh/root create "$tmp/root" "$@"

	in_root git clone -q . "../a b"
	expect_failure "path with a space" in_root make -C "../a b" demo

	timed make demo
	timed make demo
	expect_eq "$(grep -cE '^vm: (fetching|building|installing)' "$tmp/log")" 0 "steps repeated"
	machine_allows_dhe || turn_dhe_off
	timed make test
}

((EUID == 0)) || skip_all "making a Debian root needs root"
run_cases "demo_and_tests_set_themselves_up $*"
