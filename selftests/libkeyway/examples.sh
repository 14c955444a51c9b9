#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libkeyway's example programs, and through them its choice of a transport.

source "$(dirname "$0")/../lib/test.sh"

example=build/selftests/libkeyway/example
as_nobody=(setpriv --reuid 1000 --regid 1000 --clear-groups)

# seals [WRAPPER...]
seals() {
	expect_offload 2 expect_status 0 "$@" "$example-seal" hello
	expect_eq "$output" $'sealed: 21 bytes\nopened: hello'
}

# Where AF_ALG is closed to the card, the message must match $1.
seals_over_afalg_or_says() {
	if kernel_at_least 7 2; then
		expect_failure "^seal: $1" "${@:2}" "$example-seal" hello
	else
		seals "${@:2}"
	fi
}

sign_matches_openssl() {
	local key=build/selftests/libkeyway/rsa2048.pem

	openssl dgst -sha256 -binary "$0" >"$tmp/digest"
	expect_offload 1 "$example-sign" "$key" <"$tmp/digest" >"$tmp/signature"
	openssl dgst -sha256 -sign "$key" "$0" | cmp - "$tmp/signature"
}

batch_uses_the_node_whatever_the_environment_says() {
	expect_offload 2000 expect_status 0 env KEYWAY_TRANSPORT=afalg "$example-batch"
	expect_eq "$output" '1000 signatures made and verified'
}

# AF_ALG would load its module on demand.
the_node_is_preferred() {
	defer modprobe algif_keyway
	rmmod algif_keyway
	seals
	expect_offload 4 "$example-agree" >/dev/null
	[[ ! -e /sys/module/algif_keyway ]] || fail "the example used AF_ALG"
}

the_transport_can_be_forced() {
	seals_over_afalg_or_says "this kernel's AF_ALG cannot reach" env KEYWAY_TRANSPORT=afalg
	expect_failure 'no permission' "${as_nobody[@]}" env KEYWAY_TRANSPORT=dev "$example-seal" hello
	expect_failure 'no known transport' env KEYWAY_TRANSPORT=pigeon "$example-agree"
}

a_user_without_the_node_gets_afalg_or_the_reason() {
	seals_over_afalg_or_says 'no permission' "${as_nobody[@]}"
	expect_failure 'no permission' "${as_nobody[@]}" "$example-agree"
}

a_missing_node_is_named() {
	mv /dev/keyway /dev/keyway.hidden
	defer mv /dev/keyway.hidden /dev/keyway
	expect_failure '/dev/keyway is missing' "$example-batch"
	seals_over_afalg_or_says '.*/dev/keyway is missing' env
}

run_cases sign_matches_openssl batch_uses_the_node_whatever_the_environment_says \
	the_node_is_preferred the_transport_can_be_forced \
	a_user_without_the_node_gets_afalg_or_the_reason a_missing_node_is_named
