#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Cards and callers that go away at a bad moment.

source "$(dirname "$0")/lib.sh"

no_card_is_left() {
	[[ ! -e $(echo /sys/class/keyway/*) ]]
}

cpu_has_served() {
	(($(<"$DRIVER/fallbacks/no_card") > $1))
}

qemu_has_no_card() {
	[[ $(vm-qmp qom-list "{'path': '/machine/peripheral'}") != *'"kw'* ]]
}

luks_volume_outlives_all_its_cards() {
	local slot on_cpu

	load_driver
	modprobe brd
	luks_format /dev/ram1 --sector-size 4096
	luks_open /dev/ram1 volume
	defer cryptsetup close volume
	defer abandon_load
	random_file "$tmp/data" 65536
	expect_offload 16 dd if="$tmp/data" of=/dev/mapper/volume bs=64k seek=16 oflag=direct \
		status=none
	start_load disk churn disk /dev/mapper/volume

	for slot in 0 1; do
		find_card "$slot"
		await_service
		vm-qmp device_del "{'id': 'kw$slot'}" >/dev/null
	done
	wait_until no_card_is_left
	on_cpu=$(<"$DRIVER/fallbacks/no_card")
	wait_until cpu_has_served $((on_cpu + 64))
	dd if=/dev/mapper/volume bs=64k skip=16 count=1 iflag=direct status=none | cmp - "$tmp/data"

	wait_until qemu_has_no_card
	for slot in 0 1; do
		vm-qmp device_add "{'driver': 'keyway', 'id': 'kw$slot', 'bus': 'rp$slot'}" >/dev/null
	done
	for slot in 0 1; do
		wait_until find_card "$slot"
		await_service
	done
	on_cpu=$(<"$DRIVER/fallbacks/no_card")
	await_service
	expect_eq "$(<"$DRIVER/fallbacks/no_card")" "$on_cpu" "requests left on the CPU"
	stop_load
}

resume_the_card() {
	inject 0 none
}

unbind_the_card() {
	local device

	device=$(readlink -f "$card/device")
	echo "${device##*/}" >"$DRIVER/unbind"
	echo "${device##*/}" >"$DRIVER/bind"
	find_card 0
}

# The kill closes each caller's files and sockets while the card still holds its requests.
killed_callers_leave_cleanly_when_we() {
	local killed=137

	set_parameter timeout_ms "$PATIENT_MS"
	use_only 0
	open_ram_disk
	defer close_disk
	defer abandon_load
	start_mixed_load
	inject 0 stall
	wait_until exceeds bulk/pending 8
	wait_until exceeds pubkey/pending 0
	signal_load KILL
	"$1"
	await_load "$killed"
	wait_until reads stats/pending 0
	expect_offload 1 dd if=/dev/mapper/plain of=/dev/null bs=4k count=1 iflag=direct status=none
}

# With the kernel's tests on: they are what a broken card could fail or hold up.
module_loads_with_every_card_broken_by() {
	unload_driver
	inject_for_good 0 "$1"
	inject_for_good 1 "$1"
	echo 0 >"$CRYPTO_TESTS/notests"
	modprobe keyway offload=always timeout_ms="$QUICK_MS" fault_limit=1
	if find_card 0; then
		expect_card state failed
	else
		expect_eq "$1" vanish "the fault of a card that is missing"
	fi
	expect_status 1 grep keyway /proc/crypto
}

mended_card_serves_without_a_reload() {
	echo 1 >"$CRYPTO_TESTS/notests"
	use_only 0
	# The two classes of engine enter service in either order.
	wait_until grep -q rsa-keyway /proc/crypto
	wait_until grep -q xts-aes-keyway /proc/crypto
	expect_only_card 8 keyway-load --count 8 xts-aes-keyway
}

run_cases luks_volume_outlives_all_its_cards \
	"killed_callers_leave_cleanly_when_we "{resume,unbind}_the_card \
	"module_loads_with_every_card_broken_by stall" \
	mended_card_serves_without_a_reload \
	"module_loads_with_every_card_broken_by vanish"
