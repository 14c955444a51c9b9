#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which card gets a request. The suite's file gives each slot its properties.

source "$(dirname "$0")/lib.sh"

readonly ORDINARY=0 TWIN=1 XTS_ONLY=2 SLOW=3

# share_out KEYWAY-LOAD-ARG...: sets shares[SLOT] to the requests that each card completed.
share_out() {
	local slot counter=bulk/operations

	[[ ${!#} != rsa* ]] || counter=pubkey/operations
	for slot in 0 1 2 3; do
		find_card "$slot"
		shares[slot]=$(<"$card/$counter")
	done
	keyway-load "$@" >/dev/null
	for slot in 0 1 2 3; do
		find_card "$slot"
		shares[slot]=$(($(<"$card/$counter") - shares[slot]))
	done
}

equal_cards_take_turns() {
	use_only "$ORDINARY" "$TWIN"
	share_out --count 40 xts-aes-keyway
	expect_eq "${shares[*]}" '20 20 0 0' shares
}

card_gets_only_what_it_can_do() {
	use_only "$ORDINARY" "$XTS_ONLY"
	expect_card capabilities 0x00000008
	share_out --count 40 xts-aes-keyway
	expect_eq "${shares[*]}" '20 0 20 0' "shares of XTS"
	share_out --count 40 --depth 8 gcm-aes-keyway
	expect_eq "${shares[*]}" '40 0 0 0' "shares of GCM"
}

cpu_does_what_no_card_in_service_can() {
	local on_cpu

	use_only "$XTS_ONLY"
	on_cpu=$(<"$DRIVER/fallbacks/no_card")
	share_out --count 10 cbc-aes-keyway
	expect_eq "${shares[*]}" '0 0 0 0' shares
	expect_eq "$(<"$DRIVER/fallbacks/no_card")" $((on_cpu + 10)) "requests on the CPU"
}

broken_card_gets_nothing() {
	use_only "$ORDINARY" "$TWIN"
	inject_for_good "$TWIN" fatal
	wait_until reads state recovering
	share_out --count 40 --depth 8 xts-aes-keyway
	expect_eq "${shares[*]}" '40 0 0 0' shares
}

# In proportion, the slow card would get 8. Taking turns would give it 44.
faster_card_gets_more() {
	use_only "$ORDINARY" "$SLOW"
	share_out --count 88 --depth 4 rsa-keyway
	expect_eq $((shares[ORDINARY] + shares[SLOW])) 88 requests
	((shares[SLOW] >= 2 && shares[SLOW] < 33)) || fail "the shares were ${shares[*]}"
}

load_driver || exit
run_cases equal_cards_take_turns \
	card_gets_only_what_it_can_do \
	cpu_does_what_no_card_in_service_can \
	broken_card_gets_nothing \
	faster_card_gets_more
