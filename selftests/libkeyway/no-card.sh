#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With no card, libkeyway names the obstacle, and no other driver stands in.

source "$(dirname "$0")/../lib/test.sh"

examples_say() {
	local transport

	for transport in '' dev afalg; do
		export KEYWAY_TRANSPORT=$transport
		expect_failure "^seal: $1\$" build/selftests/libkeyway/example-seal hello
		expect_failure "^agree: $1\$" build/selftests/libkeyway/example-agree
	done
}

a_missing_module_is_named() {
	examples_say 'the keyway module is not loaded'
}

a_missing_card_is_named() {
	modprobe keyway
	defer rmmod keyway
	defer rmmod algif_keyway
	examples_say 'no Keyway card is in service'
}

run_cases a_missing_module_is_named a_missing_card_is_named
