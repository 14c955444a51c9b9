# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On the host: a guest of selftests/servers/remote.sh whose one card is a daemon.

export KEYWAY_AGENT_SOURCE=selftests/daemon/lib/load.sh KEYWAY_RUN_DIR=$PWD/build/run/$$

link_pid() {
	cat "$KEYWAY_RUN_DIR/kw0.pid"
}

engines_pid() {
	local link pid

	link=$(link_pid)
	read -r pid _ <"/proc/$link/task/$link/children" || [[ $pid ]]
	echo "$pid"
}

starts() {
	grep -c '"event":"start"' "$KEYWAY_RUN_DIR/kw0.log"
}

# strike KILL|STOP|HUP: returns once new engines serve.
strike() {
	local before tries=0

	before=$(starts)
	if [[ $1 == HUP ]]; then
		kill -HUP "$(link_pid)"
	else
		kill "-$1" "$(engines_pid)"
	fi
	while (($(starts) == before)); do
		((tries++ < 3000)) || { echo "no new engines after SIG$1" >&2 && return 1; }
		sleep 0.01
	done
}
