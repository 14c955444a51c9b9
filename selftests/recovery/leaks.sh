#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# For the debug kernel, whose boot ends with a kmemleak scan. KEYWAY_RELOADS (100) and
# KEYWAY_ALLOCATION_STEP (1) make it shorter. Each case is long enough for a suite of its own.

source "$(dirname "$0")/lib.sh"

# What kmemleak cannot see, because the kernel still points to it.
held_resources() {
	cat /proc/{interrupts,iomem,crypto,vmallocinfo} | grep -E 'keyway|kw_' || true
	grep keyway /sys/kernel/debug/dma-api/dump || true
}

reloading_leaves_nothing_behind() {
	local cycle

	for ((cycle = 0; cycle < ${KEYWAY_RELOADS:-100}; cycle++)); do
		load_driver
		find_card 0
		wait_until reads state online
		if ((cycle % 20 == 0)); then
			expect_only_card 4 keyway-load --count 4 gcm-aes-keyway >/dev/null
			expect_only_card 1 keyway-load --count 1 rsa-keyway >/dev/null
			[[ $(held_resources) ]] || fail "a loaded driver seems to hold nothing"
		fi
		unload_driver
	done
	expect_eq "$(held_resources)" '' "what the driver left"
}

each_allocation_in_probe_can_fail() {
	local injector spared

	# The kernel itself warns, later, if it could not make a file in /proc/irq.
	mapfile -t spared < <(grep -A1 ' register_irq_proc$' /proc/kallsyms | cut -d' ' -f1)
	for injector in /sys/kernel/debug/{failslab,fail_page_alloc}; do
		echo N >"$injector/ignore-gfp-wait"
		echo 0 >"$injector/verbose"
		echo "0x${spared[0]}" >"$injector/reject-start"
		echo "0x${spared[1]}" >"$injector/reject-end"
	done
	echo N >"$injector/ignore-gfp-highmem"
	echo 0 >"$injector/min-order"

	load_driver
	starve-probe "${KEYWAY_ALLOCATION_STEP:-1}"
	expect_only_card 4 keyway-load --count 4 xts-aes-keyway
	unload_driver
	expect_eq "$(held_resources)" '' "what the driver left"
}

run_cases "${@:?name a case}"
