#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A guest whose root is in RAM goes on, and is still heard, after a suspend or a migration.

source "$(dirname "$0")/../lib/test.sh"

nothing_is_mounted_from_the_host() {
	expect_status 1 grep -w 9p /proc/mounts
}

# That takes GNU's rm. With busybox's, a skip would also stick to every later case.
the_last_cases_folder_is_gone() {
	[[ ! -e ${tmp%/*}/$((KTAP_TESTNO - 1)) ]]
}

guest_wakes_from_suspend() {
	kernel_at_least 7 3 && skip "this kernel's virtio ports stay closed after a suspend"
	echo deep >/sys/power/mem_sleep
	echo mem >/sys/power/state
	expect_eq "$(</sys/power/suspend_stats/success)" "$1"
}

guest_moves_to_a_new_qemu() {
	vm-migrate
	expect_match "$(vm-qmp query-status)" '"running": true'
}

run_cases nothing_is_mounted_from_the_host \
	the_last_cases_folder_is_gone \
	"guest_wakes_from_suspend 1" \
	"guest_wakes_from_suspend 2" \
	guest_moves_to_a_new_qemu \
	"guest_wakes_from_suspend 3" \
	guest_moves_to_a_new_qemu
