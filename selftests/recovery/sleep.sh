#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The whole machine stops under load: it sleeps, moves to another QEMU, or goes back in time.

source "$(dirname "$0")/lib.sh"

migration() {
	vm-migrate
}

monitor() {
	vm-qmp human-monitor-command "{'command-line': '$1'}"
}

# The guest wakes twice from savevm, and the second time gets no answer. It can tell the two
# apart by a property of the card, which is not part of a snapshot.
snapshot() {
	VM_QMP_PATIENCE=3 monitor 'savevm before' >"$tmp/answer" 2>&1 || true
	if [[ $(vm-qmp qom-get "{'path': 'kw0', 'property': 'fault-sticky'}") == false ]]; then
		expect_match "$(monitor 'info snapshots')" before
		await_service
		set_property 0 fault-sticky true
		fail "still here after loadvm, which said: $(monitor 'loadvm before')"
	fi
	set_property 0 fault-sticky false
}

reset_by() {
	local resets

	find_card 0
	await_service
	resets=$(<"$card/stats/resets")
	"$1"
	wait_until exceeds stats/resets "$resets"
	await_service
}

card_recovers_from_losing_its_state_in() {
	reset_by "$1"
	expect_card last_fault fatal
	expect_load_running
}

# keyway-load takes the freezer for a signal and ends, so this comes after the other cases.
sleep_is_no_fault() {
	local faults

	faults=$(card_stat faults)
	reset_by suspend_to_ram
	expect_card stats/faults "$faults"
	[[ ! -e $load_dir/disk.status && ! -e $load_dir/tls.status ]] || fail "a load has ended"
}

offline_card_stays_offline_across_sleep() {
	find_card 0
	echo offline >"$card/state"
	suspend_to_ram
	expect_card state offline
	echo online >"$card/state"
	await_service
}

run_cases disk_tls_and_rsa_load_reaches_the_cards \
	"card_recovers_from_losing_its_state_in "{snapshot,migration} \
	sleep_is_no_fault \
	offline_card_stays_offline_across_sleep \
	load_saw_no_wrong_byte_error_or_dropped_connection
