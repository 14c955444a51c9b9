#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# keywayctl list, online, offline, reset and selftest, and its errors.

source "$(dirname "$0")/lib.sh"

list_shows_every_card() {
	expect_status 0 keywayctl list
	expect_match "$output" "keyway0 +$(address_of 0) +online .*xts.*keyway1 +$(address_of 1) "
	keywayctl list --json >"$tmp/list"
	expect_json "$tmp/list" ".[0].cards | map(.name) == [\"keyway0\", \"keyway1\"] and
		.[0].completed == $(completed 0) and (.[0].algorithms | length) == 16 and
		.[1].engines.pubkey == $(<"$CARDS/keyway1/pubkey/engines")"
}

a_card_answers_to_its_name_number_and_address() {
	local name address

	address=$(address_of 1)
	for name in keyway1 1 "$address" "${address#0000:}"; do
		expect_status 0 keywayctl selftest "$name"
		expect_eq "$output" 'keyway1: passed'
	done
	expect_eq "$(keywayctl selftest)" $'keyway0: passed\nkeyway1: passed'
}

offline_and_online_change_only_the_named_card() {
	defer keywayctl online all
	expect_eq "$(keywayctl offline 0)" 'keyway0: offline'
	state_is 0 offline
	state_is 1 online
	expect_error 1 'keyway0 is not in service \(offline\)' keywayctl reset 0
	expect_error 1 'keyway0 is not in service \(offline\)' keywayctl selftest 0
	expect_eq "$(keywayctl online 0)" 'keyway0: online'
	state_is 0 online
}

reset_resets_the_card_once() {
	expect_growth resets 1 1 keywayctl reset keyway1 1 >/dev/null
	state_is 1 online
}

an_unknown_card_stops_the_whole_command() {
	expect_error 1 "no such card: 'keyway9'" keywayctl offline keyway0 keyway9
	state_is 0 online
	expect_error 1 'no such card' keywayctl reset ../keyway/keyway0
	expect_error 1 'no such card' keywayctl list ''
	expect_error 1 'no such card' keywayctl online $'two\nlines'
}

a_bad_argument_is_named_in_one_line() {
	local value

	expect_error 2 'no command' keywayctl
	expect_error 2 "unknown command 'lsit'" keywayctl lsit
	expect_error 2 "no option '--yaml'" keywayctl stats --yaml
	expect_error 2 "no option '-x'" keywayctl list -xy
	expect_error 2 'exclude each other' keywayctl stats --json --prometheus
	expect_error 2 "argument 'extra'" keywayctl stats 1 1 extra
	expect_error 2 'needs a card' keywayctl offline
	for value in 0 1s nan 1e9 ''; do
		expect_error 2 "interval .*'$value'" keywayctl stats "$value"
	done
	for value in 0 1.5 99999999999999999999; do
		expect_error 2 "count .*'$value'" keywayctl stats 1 "$value"
	done
}

other_users_may_look_but_not_touch() {
	local command

	expect_status 0 as_nobody keywayctl stats 0.1 1
	for command in online offline reset selftest; do
		expect_error 1 'permission denied' as_nobody keywayctl "$command" all
	done
}

lost_output_is_an_error() {
	expect_error 1 'No space left' sh -c 'keywayctl list >/dev/full'
}

run_cases list_shows_every_card \
	a_card_answers_to_its_name_number_and_address \
	offline_and_online_change_only_the_named_card \
	reset_resets_the_card_once \
	an_unknown_card_stops_the_whole_command \
	a_bad_argument_is_named_in_one_line \
	other_users_may_look_but_not_touch \
	lost_output_is_an_error
