# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Drives a guest from the host, where a TLS client costs a tenth of what it does under emulation.
# Commands and answers go through a virtio port to selftests/servers/agent.

# Suites run side by side. These ports lie below those that the kernel gives to clients.
free_port() {
	local port

	while port=$((20000 + SRANDOM % 12000)); do
		grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6} || break
	done
	echo "$port"
}

# start_guest VM-OPTION...: sets $port and $certified_port, which lead to its 443 and 8443.
# The guest ends with this shell, if not before.
start_guest() {
	port=$(free_port) certified_port=$port
	while ((certified_port == port)); do certified_port=$(free_port); done
	guest_files=$(mktemp -d)
	trap discard_guest EXIT
	mkfifo "$guest_files"/agent.{in,out}
	run_guest "$@" >&2 </dev/null 3>"$guest_files/agent.out" &
	guest_pid=$!
	# Only the guest's side can write answers, so that its end is the end of this file.
	exec {from_guest}<"$guest_files/agent.out" {to_guest}<>"$guest_files/agent.in"
	guest true
}

run_guest() {
	local status=0

	trap 'kill $!; wait; exit 1' TERM
	scripts/vm --forward "$port:443" --forward "$certified_port:8443" \
		--qemu-arg -chardev --qemu-arg "pipe,id=agent,path=${guest_files//,/,,}/agent" \
		--qemu-arg -device --qemu-arg virtserialport,chardev=agent,name=agent \
		"$@" -- selftests/servers/agent &
	wait $! || status=$?
	echo "$status" >"$guest_files/status"
}

# guest COMMAND...: runs a program or one of the agent's functions there, under "set -e".
guest() {
	local output status

	echo "${*@Q}" >&"$to_guest"
	if ! IFS= read -r -d '' -u "$from_guest" output || ! read -r -u "$from_guest" status; then
		echo "the guest has ended, and cannot run: $*" >&2
		return 1
	fi
	[[ -z $output ]] || echo "$output" >&$((status ? 2 : 1))
	return "$status"
}

# Returns the rig's status, which tells of any warning from the kernel.
stop_guest() {
	echo >&"$to_guest"
	cat <&"$from_guest"
	return "$(<"$guest_files/status")"
}

discard_guest() {
	[[ -e $guest_files/status ]] || kill "$guest_pid"
	wait "$guest_pid" || true
	rm -r "$guest_files"
}
