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

# The engines go on with their queues while QEMU copies the memory.
requests_in_flight_survive() {
	local replayed round

	new_key busy rsa4096
	replayed=$(card_stat replayed)
	defer finish disk
	start_disk
	defer finish signing
	start_signing busy
	for ((round = 0; round < 5; round++)); do
		vm-migrate
		both_classes_work
	done
	finish disk
	finish signing
	(($(card_stat replayed) > replayed)) || fail "no request was in flight"
	expect_eq "$(card_stat faults)" 0 "faults held against the card"
}

run_cases the_driver_sets_up_the_card_that_a_restored_guest_finds requests_in_flight_survive
