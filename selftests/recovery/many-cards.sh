#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest has 17 cards, one more than the driver takes.

source "$(dirname "$0")/lib.sh"

sixteen_cards_share_the_load() {
	local cards

	load_driver
	set_parameter timeout_ms "$PATIENT_MS"
	cards=(/sys/class/keyway/*)
	expect_eq "${#cards[@]}" 16 cards
	for card in "${cards[@]}"; do
		wait_until reads state online
	done
	keyway-load --count 160 xts-aes-keyway
	for card in "${cards[@]}"; do
		expect_card bulk/operations 10
	done
}

seventeenth_card_is_refused_until_there_is_room() {
	local device

	expect_match "$(dmesg)" 'keyway (0000:[0-9a-f:.]+): [^'$'\n'']*only 16 cards can be used'
	echo "${BASH_REMATCH[1]}" >"$tmp/refused"
	expect_failure 'No space left' write_to "$DRIVER/bind" "$(<"$tmp/refused")"

	card=/sys/class/keyway/keyway7
	device=$(readlink -f "$card/device")
	echo "${device##*/}" >"$DRIVER/unbind"
	write_to "$DRIVER/bind" "$(<"$tmp/refused")"
	keyway-load --count 16 xts-aes-keyway
	expect_card bulk/operations 1
}

run_cases sixteen_cards_share_the_load seventeenth_card_is_refused_until_there_is_room
