#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The last boot. That it gets this far shows that the root opens without Keyway.

source "$(dirname "$0")/lib.sh"

the_driver_is_gone() {
	expect_failure 'not found' modprobe keyway
	expect_status 1 grep keyway /proc/{modules,crypto}
}

the_cpu_reads_what_the_card_wrote() {
	mount_data
	check_data
}

run_cases the_driver_is_gone the_cpu_reads_what_the_card_wrote
