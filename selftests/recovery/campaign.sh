#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# KEYWAY_FAULTS (1000) seeded faults of all kinds, on several cards at once, under one load.

source "$(dirname "$0")/lib.sh"

cards_survive_the_campaign() {
	start_trace replay
	strike campaign "${KEYWAY_FAULTS:-1000}" "${KEYWAY_SEED:-$RANDOM}"
}

every_consumer_had_requests_replayed() {
	local name count

	for name in "${!OPCODES[@]}"; do
		count=$(traced "replay: opcode=${OPCODES[$name]} ")
		echo "$name: $count replayed"
		((count > ${KEYWAY_FAULTS:-1000} / 50)) || fail "the faults mostly missed $name"
	done
}

run_cases disk_tls_and_rsa_load_reaches_the_cards \
	cards_survive_the_campaign \
	every_consumer_had_requests_replayed \
	load_saw_no_wrong_byte_error_or_dropped_connection
