# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Verified load in the background, which may last for several cases.
# shellcheck disable=SC2154 # lib.sh has the settings

load_dir=$(mktemp -d)

# start_load NAME COMMAND...: COMMAND must end at SIGTERM, with 0 if all its results were right.
start_load() {
	local name=$load_dir/$1

	(
		set +e
		trap - ERR
		"${@:2}" &
		echo $! >"$name.pid"
		wait $! 2>/dev/null
		echo $? >"$name.status"
	) >"$name.log" 2>&1 &
	wait_until test -s "$name.pid"
}

start_rsa_load() {
	start_load rsa keyway-load --depth "${1:-8}" rsa-keyway
}

# Each consumer has an opcode to itself, by which a trace tells them apart.
declare -rA OPCODES=([softirq]=0x11 [disk]=0x13 [tls]=0x14 [rsa]=0x21)

# Needs open_ram_disk. Returns once every consumer has reached a card.
start_mixed_load() {
	local name event=$TRACING/events/keyway/keyway_submit cards=(/sys/class/keyway/*)

	modprobe -a tls keyway_test
	# The kernel waits a minute for a new generic cipher, and under load may need longer to make it.
	keyway-load --count 1 cbc-aes-keyway >/dev/null
	start_load tls ktls-stream --tls 1.2
	start_load softirq keyway-load --depth $((4 * ${#cards[@]})) --size 1024 --segments 3 \
		--in-place --softirq cbc-aes-keyway
	start_rsa_load $((3 * ${#cards[@]}))
	start_load disk churn disk /dev/mapper/plain

	defer write_to "$event/filter" 0
	for name in "${!OPCODES[@]}"; do
		echo "opcode == ${OPCODES[$name]}" >"$event/filter"
		start_trace submit
		wait_until load_has_submitted "$name"
		echo 0 >"$event/enable"
	done
}

# load_has_submitted NAME: the name is for the message, if it never does.
load_has_submitted() {
	expect_load_running
	grep -q keyway_submit "$TRACING/trace"
}

expect_load_running() {
	local status

	for status in "$load_dir"/*.status; do
		[[ ! -e $status ]] || fail "the load ended early: $(<"${status%.*}.log")"
	done
}

# signal_load SIGNAL
signal_load() {
	local pid

	for pid in "$load_dir"/*.pid; do
		[[ ! -e $pid || -e ${pid%.*}.status ]] || kill "-$1" "$(<"$pid")"
	done
}

# await_load STATUS: every part of the load must end with it.
await_load() {
	local name names=("$load_dir"/*.pid) wrong=''

	for name in "${names[@]%.*}"; do
		wait_until test -s "$name.status"
		[[ ! -s $name.log ]] || echo "${name##*/}: $(<"$name.log")"
		[[ $(<"$name.status") == "$1" ]] || wrong+=" ${name##*/} ($(<"$name.status"))"
	done
	rm "$load_dir"/*
	[[ -z $wrong ]] || fail "expected status $1 from:$wrong"
}

stop_load() {
	signal_load TERM
	await_load 0
}

# For "defer", so that a case that fails leaves nothing running.
abandon_load() {
	signal_load KILL
	wait
	rm -f "$load_dir"/*
}

disk_tls_and_rsa_load_reaches_the_cards() {
	load_driver
	open_ram_disk
	start_mixed_load
}

load_saw_no_wrong_byte_error_or_dropped_connection() {
	defer close_disk
	stop_load
}
