#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where DMA is not coherent, a card enters service and gets every buffer of whole cache lines.
# This builds the driver for such a machine, and then runs again in a guest.

if [[ $# == 0 ]]; then
	source "$(dirname "$0")/../../scripts/rig/setup.sh"
	out=$build/modules/non-coherent-$KEYWAY_KERNEL
	prepare_kernel "$KEYWAY_KERNEL"
	kbuild "$out" "CFLAGS_ring/command.o=-include $top/selftests/crypto/non-coherent.h" >&2
	exec scripts/vm --kernel "$KEYWAY_KERNEL" --no-load --append swiotlb=force -- \
		"$0" "$out/kernel/keyway.ko"
fi

# shellcheck source=selftests/crypto/lib.sh
source "$(dirname "$0")/lib.sh"

the_card_passes_its_test_and_every_cipher_is_offered() {
	local needs

	needs=$(modinfo -F depends "$module")
	IFS=, read -ra needs <<<"$needs"
	modprobe -a aesni_intel "${needs[@]}"
	insmod "$module" offload=always
	expect_eq "$(<"$card/state")" online "the card's state"
	expect_eq "$(grep -c '^driver *: ...-aes-keyway$' /proc/crypto)" 5 "the ciphers offered"
}

only_whole_cache_lines_reach_the_card() {
	use_the_card
	expect_offload 2 keyway-load --count 2 --size 4096 xts-aes-keyway
	expect_fallbacks mapping 2 keyway-load --count 2 --size 4112 xts-aes-keyway
}

module=$1
run_cases the_card_passes_its_test_and_every_cipher_is_offered only_whole_cache_lines_reach_the_card
