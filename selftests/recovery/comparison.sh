#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The debug kernel compares each cipher with its generic one on random requests, at
# KEYWAY_FUZZ_ITERATIONS (1000). Each card can do one cipher, so its counter is that cipher's.

source "$(dirname "$0")/lib.sh"

readonly ITERATIONS=${KEYWAY_FUZZ_ITERATIONS:-1000} MODES=(ecb cbc ctr xts gcm)

# A larval stands in for a driver that is still being tested, and always reads "passed".
test_results() {
	awk '{ field[$1] = $3 }
		$1 == "type" && $3 != "larval" && field["driver"] ~ /^...-aes-keyway$/ {
			print field["driver"], field["selftest"]
		}' /proc/crypto
}

all_have_passed() {
	if dmesg | grep -E 'alg: .*(failed|skipping)'; then
		fail "the kernel's tests did not all run and pass"
	fi
	(($(test_results | awk '$2 == "passed"' | wc -l) == ${#MODES[@]}))
}

# At a higher priority, our CTR would make the kernel discard the generic GCM that is built on CTR.
load_and_test() {
	echo "$1" >"$CRYPTO_TESTS/fuzz_iterations"
	modprobe keyway offload=named
	until all_have_passed; do
		sleep 2
	done
}

# The first round makes the generic instances, which would otherwise be tested at length too.
kernel_finds_no_difference() {
	expect_eq "$(<"$CRYPTO_TESTS/noextratests")" N "the random tests are off"
	load_and_test 1
	unload_driver
	load_and_test "$ITERATIONS"
}

# An iteration compares 8 random requests, of which some are invalid and reach no card.
comparison_ran_on_the_card() {
	find_card "$2"
	echo "$1: $(<"$card/stats/completed") requests"
	exceeds stats/completed $((8 * ITERATIONS))
	expect_card stats/errors 0
}

cases=()
for slot in "${!MODES[@]}"; do
	cases+=("comparison_ran_on_the_card ${MODES[slot]} $slot")
done
run_cases kernel_finds_no_difference "${cases[@]}"
