# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs nginx, Apache or HAProxy with the manual's configuration, one at a time, in a guest that has
# --servers or --debian 13. Port 443 is for all, and 8443 for clients with a certificate of the CA.
# Needs "set -e", and the top of the checkout as the current folder.

readonly EXAMPLES=$PWD/Documentation/examples PKI=$PWD/build/selftests/servers
# The configurations name this folder.
readonly SERVER_FILES=/etc/ssl/server
# Whatever a server starts stays in this cgroup. Its name and its OpenSSL settings are beside it.
readonly SERVER_GROUP=/sys/fs/cgroup/server SERVER_STATE=/run/server

declare -A SERVER_PID_FILE=([nginx]=/run/nginx.pid [apache]=/run/apache2.pid
	[haproxy]=/run/haproxy.pid)
declare -A RELOAD_SIGNAL=([nginx]=HUP [apache]=USR1 [haproxy]=USR2)

# What Debian's packages would do when installed.
prepare_for_servers() {
	[[ ! -d $SERVER_STATE ]] || return 0
	if [[ ! -d /run/rig || ! -x /usr/sbin/nginx ]]; then
		echo "this needs a guest of 'scripts/vm --servers'" >&2
		return 1
	fi
	# The host may have logs of its own, which the guest cannot open.
	mount -t tmpfs -o mode=755 logs /var/log
	mkdir -p /var/{log/{nginx,apache2},lib/{nginx,haproxy},www/html} \
		"$SERVER_FILES" "$SERVER_GROUP" "$SERVER_STATE"
	cp "$PKI/ffdhe2048.pem" "$SERVER_FILES"
	cp "$PKI/ca.crt" "$SERVER_FILES/clients-ca.crt"
	echo "It works." >/var/www/html/index.html
	[[ $'\n'$(</etc/passwd) != *$'\n'haproxy:* ]] || return 0
	echo haproxy:x:64999:64999::/var/lib/haproxy:/usr/sbin/nologin >>/etc/passwd
	echo haproxy:x:64999: >>/etc/group
}

# start_server nginx|apache|haproxy CERTIFICATE KEY [auto|always|none]
# The last is the provider's "offload" (auto), or "none" to do without the provider.
# NGINX_CONF names a configuration other than the manual's. MORE_CIPHERS adds to its ciphers.
# PRELOAD names a library for LD_PRELOAD.
start_server() {
	stop_server
	add_server "$@"
}

# The same, beside any that run. Each needs its own port and pid file, and stop_server kills them.
add_server() {
	local offload=${4:-auto} settings='.include /etc/ssl/openssl.cnf'

	prepare_for_servers
	echo "$(<"$2")" >"$SERVER_FILES/server.crt"
	echo "$(<"$3")" >"$SERVER_FILES/server.key"
	[[ $offload == none ]] || settings=$(<"$EXAMPLES/openssl.cnf")
	echo "${settings/offload = auto/offload = $offload}" >"$SERVER_STATE/openssl.cnf"
	echo "$1" >"$SERVER_STATE/name"
	configure_server "$1" >"$SERVER_STATE/configuration"
	: >/var/log/nginx/error.log
	: >/var/log/apache2/error.log
	(become_server "$1") </dev/null &>"$SERVER_STATE/output" || server_failed "did not start"
	await_server server_has_workers
}

# with_ciphers MORE-CIPHERS COMMAND...
with_ciphers() {
	MORE_CIPHERS=$1 "${@:2}"
}

configure_server() {
	local text ciphers=ECDHE+CHACHA20 group=$SERVER_FILES/ffdhe2048.pem
	local -A files=([nginx]=${NGINX_CONF:-$EXAMPLES/nginx.conf} [apache]=$EXAMPLES/apache.conf
		[haproxy]=$EXAMPLES/haproxy.cfg)

	text=$(<"${files[$1]}")
	if [[ ${MORE_CIPHERS:-} ]]; then
		text=${text/$ciphers/$ciphers:$MORE_CIPHERS}
		text=${text/ssl_ciphers/ssl_dhparam $group; ssl_ciphers}
		text=${text/crt-base/ssl-dh-param-file $group$'\n'crt-base}
	fi
	echo "$text"
}

become_server() {
	local file=$SERVER_STATE/configuration

	echo "$BASHPID" >"$SERVER_GROUP/cgroup.procs"
	export OPENSSL_CONF=$SERVER_STATE/openssl.cnf LD_PRELOAD=${PRELOAD:-}
	# As on many a real system, nothing can be locked in memory.
	ulimit -l 0
	case $1 in
	nginx) exec nginx -c "$file" ;;
	apache) exec apache2 -d /var/www -f "$file" ;;
	haproxy) exec haproxy -W -D -p "${SERVER_PID_FILE[$1]}" -f "$file" ;;
	esac
	return 1
}

# Returns once workers that were started after the signal have replaced the others.
reload_server() {
	local name old

	name=$(<"$SERVER_STATE/name")
	old=$(server_workers)
	ask_for_reload
	[[ $name != haproxy ]] || await_server reload_has_begun
	# shellcheck disable=SC2086 # a list
	await_server processes_have_ended $old
	await_server server_has_workers
}

ask_for_reload() {
	kill "-${RELOAD_SIGNAL[$name]}" "$(<"${SERVER_PID_FILE[$name]}")"
}

# HAProxy ignores the signal until it has finished starting, so this asks again.
reload_has_begun() {
	[[ $(server_workers) == "$old" ]] || return 0
	ask_for_reload
	return 1
}

# As an operator would, so that the provider's clean-up runs. Harmless if there is no server.
stop_server() {
	local file

	[[ -s $SERVER_STATE/name && $(server_processes) ]] || return 0
	file=${SERVER_PID_FILE[$(<"$SERVER_STATE/name")]}
	if [[ -s $file ]]; then
		kill "$(<"$file")"
	else
		echo 1 >"$SERVER_GROUP/cgroup.kill"
	fi
	await_server server_has_ended
}

server_processes() {
	echo "$(<"$SERVER_GROUP/cgroup.procs")"
}

# process_status PID FIELD: sets $value, with no new process, since those are slow under emulation.
process_status() {
	local status

	{ status=$(<"/proc/$1/status"); } 2>/dev/null || return
	[[ $status =~ $'\n'$2:[[:blank:]]*([0-9]+) ]] && value=${BASH_REMATCH[1]}
}

# The processes that have given up root.
server_workers() {
	local pid value

	for pid in $(<"$SERVER_GROUP/cgroup.procs"); do
		if process_status "$pid" Uid && ((value)); then
			echo "$pid"
		fi
	done
}

# Prints the private memory of all its workers, in KiB, and how many descriptors they have.
server_usage() {
	local pid value memory=0 descriptors=()

	for pid in $(server_workers); do
		process_status "$pid" RssAnon
		((memory += value))
		descriptors+=("/proc/$pid"/fd/*)
	done
	echo "$memory ${#descriptors[@]}"
}

# What the server has said since it was started.
server_log() {
	cat "$SERVER_STATE/output" /var/log/{nginx,apache2}/error.log
}

server_has_workers() {
	[[ $(server_processes) ]] || server_failed "has ended"
	[[ -s ${SERVER_PID_FILE[$(<"$SERVER_STATE/name")]} && $(server_workers) ]]
}

# On port 443, none is established or waits to be closed.
server_has_no_connection() {
	[[ ! $(</proc/net/tcp) =~ :01BB\ [0-9A-F:]{13}\ 0[18]\  ]]
}

server_has_ended() {
	[[ -z $(server_processes) ]]
}

processes_have_ended() {
	local pid

	for pid; do
		[[ ! -e /proc/$pid ]] || return 1
	done
}

# await_server CONDITION...
await_server() {
	local deadline=$((SECONDS + 120 * ${KEYWAY_SLOWDOWN:-1}))

	until "$@"; do
		((SECONDS < deadline)) || server_failed "never reached: $*"
		sleep 0.1
	done
}

server_failed() {
	echo "$(<"$SERVER_STATE/name") $1" >&2
	server_log >&2
	echo 1 >"$SERVER_GROUP/cgroup.kill"
	exit 1
}
