#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The servers under load, while they are reloaded, lose their card or lose their clients.

source "$(dirname "$0")/lib.sh"

readonly BATCH=25 LOST_JOBS=128

# Leaves its report in $tmp/report.
soak() {
	exec keyway-soak --quiet --json --group X25519:P-256 --timeout $((120 * KEYWAY_SLOWDOWN)) \
		--ca "$PKI/ca.crt" --sni localhost "$@" "127.0.0.1:$port" >"$tmp/report"
}

expect_no_failure() {
	(soak "$@") || fail "$(<"$tmp/report")"
}

# start_load CLIENTS
start_load() {
	soak --clients "$1" --time 3600 --get / &
	load=$!
	defer eval "kill $load 2>/dev/null"
}

# Sets $handshakes.
stop_load() {
	kill "$load"
	wait "$load" || fail "$(<"$tmp/report")"
	handshakes=$(jq .completed "$tmp/report")
}

# reloads_fail_no_handshake SERVER RELOADS
reloads_fail_no_handshake() {
	local before reloads

	serve "$1" rsa2048 always
	before=$(guest operations pubkey)
	start_load 3
	for ((reloads = 0; reloads < $2; reloads++)); do
		guest reload_server
		guest await_rise 6 operations pubkey
	done
	stop_load
	(($(guest operations pubkey) - before >= 3 * handshakes)) ||
		fail "not all $handshakes handshakes were on the card"
}

# pulling_the_only_card_fails_no_handshake SERVER unplug|vanish
pulling_the_only_card_fails_no_handshake() {
	local workers

	serve "$1" rsa2048 auto
	defer guest restore_card
	start_load 8
	guest await_rise 30 operations pubkey
	workers=$(guest server_workers)
	guest pull_card "$2"
	guest await_rise 30 fallbacks no_card
	guest restore_card
	guest await_rise 30 operations pubkey
	stop_load
	# Apache may add some.
	expect_match "$(guest server_workers)" "${workers//$'\n'/.*}"
}

# Sets $memory and $descriptors.
read_usage() {
	local usage

	usage=$(guest server_usage)
	memory=${usage% *} descriptors=${usage#* }
}

# has_descriptors COMPARISON NUMBER
has_descriptors() {
	read_usage
	test "$descriptors" "$@"
}

# Sets $idle to its descriptors.
start_haproxy() {
	forget_server
	serve haproxy rsa2048 always
	defer forget_server
	# Or the driver would end a long stall with a reset.
	defer guest write_to "$PARAMETERS/timeout_ms" "$(guest cat "$PARAMETERS/timeout_ms")"
	guest write_to "$PARAMETERS/timeout_ms" 60000
	defer guest inject 0 none
	expect_no_failure --count 1 --get /
	wait_until guest server_has_no_connection
	read_usage
	idle=$descriptors
}

# A socket and something to wait on for each client, which a thread that blocked could not have.
await_paused_jobs() {
	wait_until has_descriptors -ge $((idle + 2 * BATCH))
}

await_stall() {
	wait_until guest worker_waits_for_the_card
}

# Half close the connection while their job is paused, and half at the server's reply.
close_politely() {
	local client

	guest inject 0 stall-pubkey
	# A process for each, since a burst would overflow QEMU's port and wait a second at a time.
	for ((client = 0; client < BATCH; client++)); do
		expect_no_failure --count 1 --abandon hello
	done
	await_paused_jobs
	guest inject 0 none
	expect_no_failure --clients 2 --count "$BATCH" --abandon reply
}

# reset_connections CONDITION...: once it holds. HAProxy then never resumes their jobs.
reset_connections() {
	guest inject 0 stall-pubkey
	coproc build/selftests/servers/reset-clients "$port" "$BATCH"
	local pid=$COPROC_PID input=${COPROC[1]}

	read -r -u "${COPROC[0]}"
	"$@"
	exec {input}>&-
	wait "$pid"
	guest inject 0 none
}

# repeat TIMES COMMAND...: each time, HAProxy must come to rest with the descriptors that it had.
repeat() {
	local round

	for ((round = 0; round < $1; round++)); do
		"${@:2}"
		wait_until guest server_has_no_connection
		wait_until has_descriptors -eq "$idle"
	done
}

# expect_flat_memory COMMAND...: the heap takes some runs to reach its peak. A leak never does.
expect_flat_memory() {
	local before runs

	for ((runs = 0; runs < 5; runs++)); do
		before=$memory
		"$@"
		echo "from $before to $memory KiB"
		((memory - before >= 128)) || break
	done
	((runs < 5)) || fail "memory keeps growing"
	expect_operations 3 ask_with_openssl 1.3 X25519
}

closed_handshakes_leave_haproxy_flat() {
	start_haproxy
	repeat 1 close_politely
	expect_flat_memory repeat $(($1 / 2 / BATCH)) close_politely
}

# OpenSSL cannot free a paused job, so the provider stops pausing once it has lost so many.
reset_handshakes_leave_haproxy_flat() {
	start_haproxy
	repeat 1 reset_connections await_paused_jobs
	repeat $((LOST_JOBS / BATCH + 1)) reset_connections await_stall
	expect_flat_memory repeat $(($1 / BATCH)) reset_connections await_stall
}

# Past its table of descriptors, HAProxy would crash.
haproxy_holds_as_many_connections_as_it_allows() {
	local before

	[[ $KEYWAY_KERNEL != debug ]] ||
		skip "HAProxy gives a client a minute, and this kernel takes longer over so many"
	serve haproxy p256 always
	before=$(guest operations pubkey)
	expect_no_failure --ramp 100 --count 1000 --hold 1
	expect_eq "$(jq .peak_connections "$tmp/report")" 1000
	(($(guest operations pubkey) - before >= 3000)) || fail "not all were on the card"
}

pull=pulling_the_only_card_fails_no_handshake
if [[ $KEYWAY_TIER == full ]]; then
	reloads=20 abandoned=2000
	# The large counts look for faults in user space, and would take the debug kernel an hour.
	[[ $KEYWAY_KERNEL != debug ]] || reloads=2 abandoned=50
	cases=("reloads_fail_no_handshake "{nginx,apache,haproxy}" $reloads"
		{closed,reset}"_handshakes_leave_haproxy_flat $abandoned"
		haproxy_holds_as_many_connections_as_it_allows
		"$pull "{nginx,apache,haproxy}" "{vanish,unplug})
else
	cases=("reloads_fail_no_handshake nginx 5" "closed_handshakes_leave_haproxy_flat 50"
		"$pull haproxy vanish" "$pull nginx unplug")
fi
boot --guest-qmp "$@"
run_cases "${cases[@]}" nothing_has_crashed
