# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With --daemon, a keywayd for each card. They outlive a QEMU that the guest migrates from.

daemon_pids=()
daemon_dir=${KEYWAY_RUN_DIR:-$build/run}

# Sets $arguments to card $1's settings. A master key may be named as it is for QEMU.
describe_daemon() {
	local name property

	arguments=(--socket "$run/kw$1.socket" --name "kw$1")
	for name in "${!master_keys[@]}"; do
		arguments+=("--$name" "${master_keys[$name]}")
	done
	while IFS='=' read -r name property; do
		[[ $name != *master-key || -z $property ]] || property=${master_keys[$property]:-$property}
		arguments+=("--$name" "$property")
	done < <(properties_of "$1" | tr , '\n')
}

start_daemons() {
	local i arguments

	mkdir -p "$daemon_dir"
	for ((i = 0; i < cards; i++)); do
		describe_daemon "$i"
		printf '%s\0' "$build/bin/keywayd" "${arguments[@]}" >"$daemon_dir/kw$i.command"
		setpriv --pdeathsig TERM "$build/bin/keywayd" "${arguments[@]}" \
			</dev/null &>"$daemon_dir/kw$i.log" &
		daemon_pids+=($!)
		echo $! >"$daemon_dir/kw$i.pid"
		until [[ -S $run/kw$i.socket ]]; do
			kill -0 $! 2>/dev/null || die "card $i: $(<"$daemon_dir/kw$i.log")"
			sleep 0.02
		done
	done
}

stop_daemons() {
	local i

	for i in "${!daemon_pids[@]}"; do
		kill "${daemon_pids[i]}" 2>/dev/null || true
		wait "${daemon_pids[i]}" 2>/dev/null || true
		! is_current "$daemon_dir/kw$i.pid" "${daemon_pids[i]}" || rm "$daemon_dir/kw$i.pid"
	done
}
