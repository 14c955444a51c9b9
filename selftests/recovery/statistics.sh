#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The files in sysfs and the tracepoints, against work whose size is known.

source "$(dirname "$0")/lib.sh"

readonly SLOW=3 SLOW_PERIOD_NS=100000000
declare -A before

remember() {
	local file

	for file in "$card"/{stats,bulk,pubkey,*_latency}/*; do
		read -r "before[${file#"$card"/}]" <"$file"
	done
}

# grown FILE...: sets $growth to the sum of their growth since "remember".
grown() {
	local file value

	growth=0
	for file in "${@#"$card"/}"; do
		read -r value <"$card/$file"
		growth=$((growth + value - before[$file]))
	done
}

# expect_grown NUMBER FILE...
expect_grown() {
	grown "${@:2}"
	expect_eq "$growth" "$1" "growth of $2"
}

# class_counts_its_own_work CLASS OTHER-CLASS BYTES KEYWAY-LOAD-ARG...
class_counts_its_own_work() {
	use_only 0
	remember
	keyway-load --count 20 --depth 4 "${@:4}" >/dev/null
	expect_grown 20 stats/completed
	expect_grown 20 "$1/operations"
	expect_grown $((20 * $3)) "$1/bytes"
	expect_grown 20 "$card/$1"_latency/{lt_*,longer}
	expect_grown 0 "$2"/{operations,bytes} "$card/$2"_latency/*
	expect_grown 0 stats/{pending,errors,faults,resets,replayed,restored}
	exceeds "$1/busy_ns" "${before[$1/busy_ns]}"
}

times_follow_the_cards_known_speed() {
	local too_fast=("pubkey_latency/lt_"{1,2,4,8,16,32,64,128,256,512,1024,2048,4096,8192}us)

	use_only "$SLOW"
	remember
	keyway-load --count 4 rsa-keyway >/dev/null
	expect_grown 0 "${too_fast[@]}"
	grown pubkey/busy_ns
	((growth >= 3 * SLOW_PERIOD_NS)) || fail "the engine was busy for only $growth ns"
	grown pubkey_latency/total_ns
	((growth >= 3 * SLOW_PERIOD_NS)) || fail "the requests took only $growth ns"
}

utilisation_follows_the_load() {
	use_only "$SLOW"
	defer abandon_load
	start_rsa_load 4
	wait_until exceeds pubkey/utilisation 80
	expect_card bulk/utilisation 0
	stop_load
	wait_until reads pubkey/utilisation 0
}

# The card holds 12 requests, and its ring only 4 of them.
fault_is_counted_and_traced() {
	set_parameter timeout_ms "$PATIENT_MS"
	use_only "$SLOW"
	remember
	start_trace fault state replay fallback
	inject "$SLOW" stall-bulk
	keyway-load --count 12 --depth 12 --size 512 xts-aes-keyway >/dev/null &
	wait_until reads stats/pending 12
	expect_card bulk/pending 12
	expect_card pubkey/pending 0
	inject "$SLOW" fatal
	wait $!
	wait_until reads state online

	expect_grown 8 stats/backlogged
	expect_grown 12 stats/replayed
	expect_grown 1 stats/faults
	expect_grown 1 stats/resets
	expect_grown 0 stats/{completed,pending,restored}
	expect_eq "$(traced "replay: opcode=${OPCODES[disk]} length=512 ")" 12 replays
	expect_eq "$(traced 'fallback: .* length=512 reason=no_card')" 12 fallbacks
	expect_eq "$(sed -n "s/.*keyway_.*: card=${card##*keyway} //p" "$TRACING/trace" | xargs)" \
		'fatal recovering starting online' events
}

trace_pairs_each_submission_with_its_completion() {
	local submitted completed

	use_only 0
	start_trace submit complete
	keyway-load --count 25 --depth 5 --size 1040 xts-aes-keyway >/dev/null
	submitted=$(sed -n "s/.*keyway_submit: \(.*\) opcode=${OPCODES[disk]} length=1040$/\1/p" \
		"$TRACING/trace")
	completed=$(sed -n 's/.*keyway_complete: \(.*\) status=0$/\1/p' "$TRACING/trace")
	expect_eq "$(grep -cxFf <(echo "$submitted") <<<"$completed")" 25 pairs
	expect_match "$submitted" "^card=${card##*keyway} "
}

controls_refuse_other_words() {
	local file

	use_only 0
	for file in "$card"/{state,reset,selftest} "$PARAMETERS"/{offload,timeout_ms}; do
		expect_failure 'Invalid argument' write_to "$file" 2
	done
	expect_card state online
}

# All but what the driver core gives every device and driver.
our_files() {
	find "/sys/class/keyway/${card##*/}/" "$DRIVER"/{fallbacks,thresholds} "$PARAMETERS" \
		-name power -prune -o -type f ! -name uevent -printf "$1\n"
}

sysfs_and_its_documentation_agree() {
	local file pattern files patterns documented=() used=() i

	find_card 0
	mapfile -t files < <(our_files %p)
	mapfile -t patterns < <(sed -n 's/^What:\s*//; T; s/<[^>]*>/*/g; p' Documentation/ABI/*keyway)
	for i in "${!files[@]}"; do
		file=${files[i]}
		for pattern in "${!patterns[@]}"; do
			# shellcheck disable=SC2053 # it is a pattern
			[[ $file != ${patterns[pattern]} ]] || documented[i]=yes used[pattern]=yes
		done
		[[ ${documented[i]-} ]] || fail "not documented: $file"
	done
	for pattern in "${!patterns[@]}"; do
		[[ ${used[pattern]-} ]] || fail "documented, but missing: ${patterns[pattern]}"
	done
	expect_eq "$(sed -n '/<reason>/,/^What/ s/^\t\t\([a-z_]\+\)  .*/\1/p' Documentation/ABI/*keyway |
		sort)" "$(ls "$DRIVER/fallbacks")" "reasons for a fallback"
}

each_file_holds_one_value() {
	local mode file

	find_card 0
	while read -r mode file; do
		[[ $mode == 200 ]] || expect_match "$(<"$file")" '^[[:alnum:].-]+$'
	done < <(our_files '%m %p')
}

load_driver || exit
run_cases "class_counts_its_own_work bulk pubkey 1040 --size 1040 xts-aes-keyway" \
	"class_counts_its_own_work pubkey bulk 256 rsa-keyway" \
	times_follow_the_cards_known_speed \
	utilisation_follows_the_load \
	fault_is_counted_and_traced \
	trace_pairs_each_submission_with_its_completion \
	controls_refuse_other_words \
	sysfs_and_its_documentation_agree \
	each_file_holds_one_value
