#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The last test of every boot of the debug kernel.

source "$(dirname "$0")/test.sh"

kernel_leaked_no_memory() {
	local kmemleak=/sys/kernel/debug/kmemleak

	# An object is reported once it is five seconds old, and two scans found it unchanged.
	echo scan >"$kmemleak"
	sleep 5
	echo scan >"$kmemleak"
	head -n 200 "$kmemleak" >"$tmp/leaks"
	[[ ! -s $tmp/leaks ]] || fail "$(<"$tmp/leaks")"
}

run_cases kernel_leaked_no_memory
