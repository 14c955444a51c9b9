# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs QEMU: relays the guest's output, keeps the time limit, and follows a migration.

qemu_pid='' qemu_status=0 timed_out=''

run_guest() {
	local deadline=$((SECONDS + timeout)) incoming=() migrated

	touch "$run"/{console,stdout,stderr,status}
	mkfifo "$run"/control.{in,out}
	exec {control_in}<>"$run/control.in" {control_out}<>"$run/control.out"
	start_relays
	while :; do
		start_qemu
		watch_qemu
		[[ $migrated ]] || break
		stop_qemu
		mv "$run/state" "$run/incoming"
		incoming=(-incoming "file:$run/incoming")
	done
	stop_qemu
	stop_relays
}

# A tail stops, with nothing left unread, once the process that it is told to watch has gone.
start_relays() {
	setpriv --pdeathsig KILL sleep infinity >/dev/null 2>&1 &
	relay_anchor=$!
	tail -c +1 -f -s 0.1 --pid "$relay_anchor" "$run/stdout" &
	relays=($!)
	tail -c +1 -f -s 0.1 --pid "$relay_anchor" "$run/stderr" >&2 &
	relays+=($!)
}

stop_relays() {
	kill "$relay_anchor"
	wait "$relay_anchor" "${relays[@]}" || true
}

control() {
	printf '{"execute": "%s", "arguments": {%s}}\n' "$1" "${2:-}" >&"$control_in"
}

start_qemu() {
	# However this script ends, QEMU ends with it.
	setpriv --pdeathsig KILL "$qemu" "${machine[@]}" "${incoming[@]}" <&0 &
	qemu_pid=$!
	control qmp_capabilities
	control migrate-set-capabilities '"capabilities": [{"capability": "events", "state": true}]'
}

watch_qemu() {
	local event begun=''

	migrated=
	while kill -0 "$qemu_pid" 2>/dev/null; do
		if ((timeout && SECONDS > deadline)); then
			timed_out=yes
			show_blocked_tasks
			return
		fi
		[[ ! -s $run/status ]] || return 0
		# The time can run out in the middle of a line.
		if read -r -t 0.1 -u "$control_out" event; then
			event=$begun$event begun=''
		else
			begun+=$event event=''
		fi
		if [[ $event == *'"MIGRATION"'*'"completed"'* && -e $run/state ]]; then
			migrated=yes
			return
		elif [[ $event == *'"SUSPEND"'* && -z $qmp ]]; then
			control system_wakeup
		fi
	done
}

show_blocked_tasks() {
	control human-monitor-command '"command-line": "sendkey alt-sysrq-w"'
	sleep 2
}

# Politely first, so that QEMU restores the terminal and removes its sockets.
stop_qemu() {
	[[ $qemu_pid ]] || return 0
	if kill -0 "$qemu_pid" 2>/dev/null; then
		control quit
		timeout 20 tail -f -s 0.05 --pid "$qemu_pid" /dev/null || kill -KILL "$qemu_pid"
	fi
	wait "$qemu_pid" && qemu_status=0 || qemu_status=$?
	qemu_pid=
}
