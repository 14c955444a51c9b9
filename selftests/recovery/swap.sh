#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Swap on dm-crypt, in a guest whose memory has run out.

source "$(dirname "$0")/lib.sh"

readonly EXCESS_MIB=24 PAGES_PER_MIB=256

meminfo_mib() {
	awk -v name="$1:" '$1 == name { print int($2 / 1024) }' /proc/meminfo
}

swap_makes_progress_even_through_a_fault() {
	local swapped_in

	load_driver
	modprobe virtio_blk
	wait_until test -e /dev/vda
	open_plain_disk /dev/vda
	defer close_disk
	mkswap /dev/mapper/plain >/dev/null
	swapon /dev/mapper/plain
	defer swapoff /dev/mapper/plain
	find_card 0

	# Reads are in place and writes are not, so this strikes the first page that comes back.
	inject 0 die-mid-write
	expect_offload $((EXCESS_MIB * PAGES_PER_MIB / 2)) \
		churn memory $(($(meminfo_mib MemAvailable) + EXCESS_MIB))
	swapped_in=$(awk '$1 == "pswpin" { print $2 }' /proc/vmstat)
	((swapped_in > PAGES_PER_MIB)) || fail "only $swapped_in pages came back from swap"
	exceeds stats/restored 0
	wait_until reads state online
}

run_cases swap_makes_progress_even_through_a_fault
