#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's own TLS selftest gives the same AES-GCM results with us as without. It comes from
# 6.12, so some of it may fail on other kernels either way.

source "$(dirname "$0")/lib.sh"

# The first option that matches a case decides. 6.12 itself cannot change keys.
selection=(-T{rekey,splice_rekey} -Trekey_{fail,getsockopt,peek,peek_splice,poll_delay,poll_pending})
# 6.1 lacks what these test, and takes half a minute to fail the first.
kernel_at_least 6 2 || selection+=(-T{msg_eor,poll_partial_rec,poll_partial_rec_async})
# These six take five times as long as the rest together.
slow=(mutliproc_{,sendpage_}{even,readers,writers})
if [[ ${KEYWAY_TIER-} == full ]]; then
	# Each takes the debug kernel half a minute, and the variants differ only in their records.
	[[ $KEYWAY_KERNEL != debug ]] || selection+=("${slow[@]/#/-rtls.13_aes_gcm.}" "${slow[@]/#/-T}")
	selection+=(-v{12,13}_aes_gcm{,_256} -v13_nopad)
else
	selection+=("${slow[@]/#/-T}" -v{12,13}_aes_gcm)
fi

# run_selftest NAME: leaves a line for each case in $results/NAME.
run_selftest() {
	build/selftests/apps/kernel-tls "${selection[@]}" >"$results/$1.log" 2>&1 || true
	grep -q '^# Totals' "$results/$1.log" || fail "it did not finish: $(tail "$results/$1.log")"
	grep -E '^(not )?ok ' "$results/$1.log" >"$results/$1"
	tail -n 1 "$results/$1.log"
}

most_cases_pass_without_the_driver() {
	unload_driver
	run_selftest cpu
	expect_driver_unloaded
	(($(grep -c '^ok' "$results/cpu") * 10 > $(wc -l <"$results/cpu") * 8)) ||
		fail "too few pass for a comparison to mean much: $(grep '^not' "$results/cpu")"
}

results_are_the_same_on_the_card() {
	use_card "$1"
	expect_offload 1000 run_selftest "$1"
	diff "$results/cpu" "$results/$1" ||
		fail "$(grep -B 4 '^not ok' "$results/$1.log" | head -n 60)"
}

results=$(mktemp -d)
run_cases most_cases_pass_without_the_driver \
	"results_are_the_same_on_the_card "{ordinary,tiny}
