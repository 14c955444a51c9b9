#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest with --daemon, --root ram and --guest-qmp: the card does not travel with the guest.

source "$(dirname "$0")/../lib/test.sh"
source selftests/servers/card.sh
source selftests/daemon/lib/load.sh

the_driver_sets_up_the_card_that_a_restored_guest_finds() {
	local resets

	keywayctl key generate --type p256 /run/site.key
	open_disk
	head -c 1M /dev/urandom >"$tmp/data"
	expect_offload 256 dd if="$tmp/data" of=/dev/mapper/disk bs=1M oflag=direct status=none
	resets=$(card_stat resets)
	vm-migrate
	wait_until has_reached $((resets + 1)) card_stat resets
	wait_until card_is_online
	expect_offload 256 dd if=/dev/mapper/disk of="$tmp/copy" bs=1M count=1 iflag=direct status=none
	cmp "$tmp/data" "$tmp/copy"
	expect_match "$(keywayctl key show /run/site.key)" "usable +yes"
}

run_cases the_driver_sets_up_the_card_that_a_restored_guest_finds
