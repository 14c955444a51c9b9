#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# For the debug kernel, whose boot ends with a kmemleak scan. KEYWAY_RELOADS (100) and
# KEYWAY_ALLOCATION_STEP (1) make it shorter. Each case is long enough for a suite of its own.

source "$(dirname "$0")/lib.sh"

readonly DMA_DEBUG=/sys/kernel/debug/dma-api

# Sets $address to the card's PCI address. The list of mappings names a device's driver only while
# that is bound, so a mapping that outlives the driver can be found by this alone.
find_address() {
	find_card 0
	address=$(basename "$(realpath "$card/device")")
}

# These two are what kmemleak cannot see, because the kernel still points to it.
named_resources() {
	cat /proc/{interrupts,iomem,crypto,vmallocinfo} | awk '/keyway|kw_/'
}

dma_mappings() {
	awk -v address="$address" '$2 == address' "$DMA_DEBUG/dump"
}

# Shows that both searches can find something.
expect_resources() {
	[[ $(named_resources) ]] || fail "a loaded driver seems to hold nothing"
	[[ $(dma_mappings) ]] || fail "a loaded driver seems to have no DMA memory"
}

expect_no_resources() {
	expect_eq "$(named_resources)" '' "what the driver left"
	expect_eq "$(<"$DMA_DEBUG/disabled")" N "whether the kernel stopped listing DMA mappings"
	expect_eq "$(dma_mappings)" '' "the DMA mappings that the driver left"
}

reloading_leaves_nothing_behind() {
	local cycle

	for ((cycle = 0; cycle < ${KEYWAY_RELOADS:-100}; cycle++)); do
		load_driver
		find_address
		wait_until reads state online
		if ((cycle % 20 == 0)); then
			expect_only_card 4 keyway-load --count 4 gcm-aes-keyway >/dev/null
			expect_only_card 1 keyway-load --count 1 rsa-keyway >/dev/null
			expect_resources
		fi
		unload_driver
	done
	expect_no_resources
}

each_allocation_in_probe_can_fail() {
	local injector spared cache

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
	# The list of DMA mappings is given up for good if it cannot get a node for its tree.
	for cache in /sys/kernel/slab/*; do
		[[ $cache == */radix_tree_node ]] || echo 1 >"$cache/failslab"
	done
	echo Y >/sys/kernel/debug/failslab/cache-filter
	starve-probe "${KEYWAY_ALLOCATION_STEP:-1}"
	expect_only_card 4 keyway-load --count 4 xts-aes-keyway
	find_address
	expect_resources
	unload_driver
	expect_no_resources
}

run_cases "${@:?name a case}"
