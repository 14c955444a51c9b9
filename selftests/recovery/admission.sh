#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A card behind an external port gets no work until root admits it.

source "$(dirname "$0")/lib.sh"

readonly EXTERNAL=/sys/module/keyway_test/parameters/external_ports

expect_not_admitted() {
	expect_card state offline
	expect_growth completed 0 0 keyway-load --count 2 'xts(aes)'
}

admit() {
	keywayctl online "${card##*/}"
	expect_offload 2 keyway-load --count 2 'xts(aes)'
}

plug_in_again() {
	echo 1 >"$card/device/remove"
	echo 1 >/sys/bus/pci/rescan
	wait_until find_card 0
}

an_internal_card_serves_at_once() {
	load_driver
	find_card 0
	expect_card state online
	expect_offload 2 keyway-load --count 2 'xts(aes)'
}

an_external_card_waits_for_root() {
	echo 1 >"$EXTERNAL"
	find_card 0
	plug_in_again
	expect_not_admitted
	expect_match "$(dmesg)" "behind an external port; \"keywayctl online ${card##*/}\" admits it"
	echo 1 >"$card/device/reset"
	expect_not_admitted
	admit
}

it_waits_again_after_sleep() {
	defer unload_driver
	# The kernel marks a device as untrusted for as long as it is plugged in.
	defer plug_in_again
	defer write_to "$EXTERNAL" 0
	find_card 0
	expect_card state online
	suspend_to_ram
	expect_not_admitted
	admit
}

run_cases an_internal_card_serves_at_once an_external_card_waits_for_root it_waits_again_after_sleep
