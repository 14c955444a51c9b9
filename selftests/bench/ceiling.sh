# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Keyway against its ceiling, which is one thread of the host's OpenSSL. They take turns in short
# slices, so that a drift in the machine's speed meets both.

readonly CALLS=build/selftests/bench/calls SLICE_MS=150 SLICES=3 LONG_MS=900

host_rate() {
	local numbers

	numbers=$($CALLS "$1" 1 $SLICE_MS)
	echo "${numbers% *}"
}

# As an engine finds the machine, with the guest at work on another core.
busy_host_rate() {
	while :; do :; done &
	host_rate "$1"
	kill $!
	wait $! || true
} 2>/dev/null

# host_time COMMAND...: the microseconds for which all the host's cores worked, then its output.
host_time() {
	local idle_before idle_after start=${EPOCHREALTIME/./} output

	read -r _ idle_before </proc/uptime
	output=$("$@")
	read -r _ idle_after </proc/uptime
	echo "$(((${EPOCHREALTIME/./} - start) * $(nproc) - 10000 * (${idle_after/./} - ${idle_before/./}))) $output"
}

# against_host NAME HOST-WORK COMMAND...: COMMAND, given milliseconds, prints Keyway's rate.
against_host() {
	local slice rate short long

	for ((slice = 0; slice < SLICES; slice++)); do
		read -r short rate < <(host_time "${@:3}" $SLICE_MS)
		[[ $rate ]] || die "$1: no rate"
		echo "$1 $rate"
		echo "$1-host $(host_rate "$2")"
		echo "$1-busy $(busy_host_rate "$2")"
	done
	# The difference of two runs leaves out the cost of starting one.
	read -r long rate < <(host_time "${@:3}" $LONG_MS)
	awk "BEGIN { print \"$1-time\", ($long - $short) / ($rate * ($LONG_MS - $SLICE_MS) / 1000) }"
}

# report_against_host TITLE NAME [TARGET]
report_against_host() {
	heading "$1 a second"
	figure Keyway "$2"
	fine_figure "The host's CPU time for each" "$2-time" us
	figure "The host's OpenSSL" "$2-host"
	ratio "Keyway to the host's OpenSSL" "$2" "$2-host" % "${3:+>= $3}"
	ratio "The same, with that beside a busy core" "$2" "$2-busy" %
}
