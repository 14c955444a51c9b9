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

run_cases a_buffer_that_cannot_be_mapped_runs_on_the_cpu
