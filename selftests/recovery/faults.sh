#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each kind of fault in turn, under one load. strike/kinds.c says what must follow from each.

source "$(dirname "$0")/lib.sh"

card_returns_to_service_after() {
	strike "$1"
	expect_load_running
}

cards_serve_while_a_cpu_is_offline() {
	local cpu=/sys/devices/system/cpu/cpu1/online faults

	faults=$(card_stat faults)
	find_card 0
	defer write_to "$cpu" 1
	echo 0 >"$cpu"
	await_service
	expect_eq "$(card_stat faults)" "$faults" faults
	card_returns_to_service_after fatal
	echo 1 >"$cpu"
	await_service
}

cards_survive_overlapping_faults() {
	strike campaign 12 "${KEYWAY_SEED:-1}"
}

mapfile -t kinds < <(strike list)
run_cases disk_tls_and_rsa_load_reaches_the_cards \
	"${kinds[@]/#/card_returns_to_service_after }" \
	cards_serve_while_a_cpu_is_offline \
	cards_survive_overlapping_faults \
	load_saw_no_wrong_byte_error_or_dropped_connection
