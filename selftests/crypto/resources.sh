#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the driver and the card hold on to, and what happens when the card is no help.
# Needs --guest-qmp.

# shellcheck source=selftests/crypto/lib.sh
source "$(dirname "$0")/lib.sh"

cached_keys() {
	vm-qmp qom-get '{"path": "kw0", "property": "cached-keys"}'
}

# prints EXPECTED COMMAND...
prints() {
	[[ $("${@:2}") == "$1" ]]
}

stop() {
	kill "$1" 2>/dev/null
}

kernel_kib() {
	awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

the_card_forgets_a_key_when_its_transform_is_freed() {
	local before load

	needs_built_in_card
	use_the_card
	before=$(cached_keys)
	keyway-load "$1" &
	load=$!
	defer stop "$load"
	wait_until prints $((before + 1)) cached_keys
	kill "$load"
	wait "$load"
	wait_until prints "$before" cached_keys
}

the_card_forgets_replaced_keys() {
	local before

	needs_built_in_card
	use_the_card
	before=$(cached_keys)
	expect_offload 100 expect_status 0 \
		build/selftests/crypto/cipher_test -t a_new_key_replaces_the_one_that_the_card_cached
	wait_until prints "$before" cached_keys
}

# Eight bytes leaked by each request would pass the allowance.
memory_is_bounded_and_flat_under_load() {
	local load=(keyway-load --depth 512 --size 512 --segments 3 --in-place --check-every 100)
	local count=40000 reserved before

	use_the_card
	reserved=$(<"$card/queue_pair_memory")
	((reserved > 0 && reserved <= 4 << 20)) || fail "a queue pair takes $reserved bytes"
	"${load[@]}" --count 2000 xts-aes-keyway
	before=$(kernel_kib)
	expect_offload "$count" "${load[@]}" --count "$count" xts-aes-keyway
	expect_eq "$(<"$card/queue_pair_memory")" "$reserved"
	# The debug kernel keeps freed memory in quarantine, and has kmemleak instead.
	[[ ${KEYWAY_KERNEL-} == debug ]] || wait_until has_grown_less_than 300 "$before"
}

has_grown_less_than() {
	(($(kernel_kib) - $2 < $1))
}

# On one CPU, this script runs only if every submission has returned.
softirq_callers_return_while_the_card_is_stalled() {
	local depth=1000 before load

	use_the_card
	set_parameter timeout_ms 60000
	before=$(completed)
	defer inject 0 none
	inject 0 stall-bulk
	keyway-load --softirq --depth "$depth" --count "$depth" --size 64 gcm-aes-keyway &
	load=$!
	wait_until prints "$depth" card_stat pending
	expect_eq "$(completed)" "$before" "requests that the stalled card completed"
	inject 0 none
	wait "$load"
	expect_eq "$(completed)" $((before + depth)) "requests on the card"
}

a_request_that_the_card_fails_runs_on_the_cpu() {
	use_the_card
	defer inject 0 none
	inject 0 internal-error
	expect_fallbacks card_error 1 keyway-load --count 3 --size 1024 "$@"
}

run_cases "the_card_forgets_a_key_when_its_transform_is_freed "{xts-aes,rsa}-keyway \
	the_card_forgets_replaced_keys memory_is_bounded_and_flat_under_load \
	softirq_callers_return_while_the_card_is_stalled \
	"a_request_that_the_card_fails_runs_on_the_cpu "{"--in-place cbc-aes",rsa}-keyway
