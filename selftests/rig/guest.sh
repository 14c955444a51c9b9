#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the rig promises to a command in the guest.

source "$(dirname "$0")/../lib/test.sh"

runs_the_kernel_that_was_asked_for() {
	case $KEYWAY_KERNEL in
	custom) skip "KDIR can be any kernel" ;;
	debug) expect_match "$(uname -r)" '^6\.12\..*-debug$' ;;
	*) expect_match "$(uname -r)" "^$KEYWAY_KERNEL\\." ;;
	esac
}

aes_instructions_are_in_use() {
	grep -q aesni /proc/crypto
	expect_eq "$(grep -A5 '^driver.*aesni' /proc/crypto | grep ^selftest | sort -u)" \
		'selftest     : passed'
}

parameters_reach_a_module_that_is_loaded_later() {
	modprobe brd
	expect_eq "$(</sys/module/brd/parameters/rd_nr)" 3
}

loopback_is_the_only_network() {
	expect_eq "$(ls /sys/class/net)" lo
	expect_failure refused bash -c ': </dev/tcp/127.0.0.1/9'
}

guest_reaches_its_own_monitor() {
	expect_match "$(vm-qmp query-status)" '"running": true'
	expect_failure CommandNotFound vm-qmp no-such-command
}

has_slot_device() {
	grep -qs 0x1044 /sys/bus/pci/devices/*/device
}

spare_port_takes_a_device() {
	vm-qmp device_add '{"driver": "virtio-rng-pci", "bus": "rp1"}'
	wait_until has_slot_device
}

kernel_owns_hot_plug_and_error_reporting() {
	grep -q pciehp /proc/interrupts
	grep -q aerdrv /proc/interrupts
}

run_cases runs_the_kernel_that_was_asked_for \
	aes_instructions_are_in_use \
	parameters_reach_a_module_that_is_loaded_later \
	loopback_is_the_only_network \
	guest_reaches_its_own_monitor \
	spare_port_takes_a_device \
	kernel_owns_hot_plug_and_error_reporting
