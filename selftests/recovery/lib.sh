# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the recovery tests, whose guests start with --no-load and --guest-qmp.
# A card is named by its SLOT, as QEMU knows it: the driver's numbers follow the order of probing.

source "${BASH_SOURCE[0]%/*}/../apps/lib.sh"
source "${BASH_SOURCE[0]%/*}/load.sh"

readonly CRYPTO_TESTS=/sys/module/cryptomgr/parameters
readonly TRACING=/sys/kernel/tracing
readonly QUICK_MS=400 PATIENT_MS=60000
PATH=$PWD/build/selftests/recovery:$PATH

# The kernel's tests of each algorithm take long on a slow card, and raise its counters.
load_driver() {
	echo 1 >"$CRYPTO_TESTS/notests"
	modprobe keyway offload=always timeout_ms="$QUICK_MS" fault_limit=0
}

suspend_to_ram() {
	echo deep >/sys/power/mem_sleep
	echo mem >/sys/power/state
}

# find_card SLOT: sets $card to the driver's folder for it.
find_card() {
	local found=("/sys/devices/pci0000:00/0000:00:$((10 + $1 / 8)).$(($1 % 8))"/*:00.0/keyway/*)

	card=${found[0]}
	[[ -e $card/state ]]
}

# reads FILE VALUE: of $card.
reads() {
	[[ $(<"$card/$1") == "$2" ]]
}

# exceeds FILE NUMBER: of $card.
exceeds() {
	(($(<"$card/$1") > $2))
}

# expect_card FILE VALUE
expect_card() {
	expect_eq "$(<"$card/$1")" "$2" "$1"
}

# await_growth FILE COUNT: of $card, by more than COUNT from now.
await_growth() {
	wait_until exceeds "$1" $(($(<"$card/$1") + $2))
}

# Under load: waits until $card is online and completes requests.
await_service() {
	wait_until reads state online
	await_growth stats/completed 16
}

# inject_for_good SLOT FAULT: it outlasts resets, until "inject SLOT none" or the case's end.
inject_for_good() {
	defer set_property "$1" fault-sticky false
	defer inject "$1" none
	set_property "$1" fault-sticky true
	inject "$@"
}

# use_only SLOT...: the other cards go offline. These start afresh, with no record of faults.
use_only() {
	local state slot

	for state in /sys/class/keyway/*/state; do
		echo offline >"$state"
	done
	for slot; do
		find_card "$slot"
		echo online >"$card/state"
	done
}

# start_trace EVENT...: until the case ends.
start_trace() {
	local event

	echo >"$TRACING/trace"
	defer write_to "$TRACING/events/keyway/enable" 0
	for event; do
		echo 1 >"$TRACING/events/keyway/keyway_$event/enable"
	done
}

# traced REGEX: how many events match.
traced() {
	grep -cE "keyway_$1" "$TRACING/trace" || true
}

# open_plain_disk DEVICE: as /dev/mapper/plain, with a new key and 4 KiB sectors.
open_plain_disk() {
	local key

	key=$(od -An -v -tx1 -N64 /dev/urandom)
	dmsetup create plain --table "0 $(<"/sys/class/block/${1##*/}/size") crypt \
		aes-xts-plain64 ${key//[$' \n']/} 0 $1 0 1 sector_size:4096"
}

open_ram_disk() {
	modprobe brd
	open_plain_disk /dev/ram0
}

close_disk() {
	dmsetup remove --retry plain
}
