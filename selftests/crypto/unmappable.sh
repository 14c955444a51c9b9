#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Needs all DMA forced through a swiotlb of 4 MiB, which one large request exhausts.

# shellcheck source=selftests/crypto/lib.sh
source "$(dirname "$0")/lib.sh"

a_buffer_that_cannot_be_mapped_runs_on_the_cpu() {
	use_the_card
	expect_fallbacks mapping 2 keyway-load --count 2 --size $((3 << 20)) xts-aes-keyway
	expect_offload 2 keyway-load --count 2 xts-aes-keyway
}

faults_fired() {
	vm-qmp qom-get "{'path': 'kw0', 'property': 'faults-fired'}"
}

# A result reaches its buffer only if the driver unmaps what it mapped.
a_list_that_the_card_overwrites_is_still_unmapped() {
	local fired

	needs_built_in_card
	use_the_card
	for segments in 2 40; do
		fired=$(faults_fired)
		inject 0 overwrite-list
		expect_offload 2 keyway-load --count 2 --segments "$segments" xts-aes-keyway
		expect_eq "$(faults_fired)" $((fired + 1)) "faults fired"
	done
}

run_cases a_buffer_that_cannot_be_mapped_runs_on_the_cpu \
	a_list_that_the_card_overwrites_is_still_unmapped
