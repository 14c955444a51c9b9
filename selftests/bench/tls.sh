# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Samples of a TLS server in a guest, from 20 clients on the host.

source selftests/servers/clients.sh

readonly PKI=$PWD/build/selftests/servers CLIENTS=20

# What the published studies ran: the handshake's only public-key operation is RSA's.
# shellcheck disable=SC2034 # for them
readonly RSA_EXCHANGE=(--protocol 1.2 --cipher AES128-SHA)

# A library for the clients, and how many servers are up.
preload='' servers=1

# serve SERVER CERTIFICATE auto|always|none [NGINX-CONF]: sets $offload, and warms the server up.
serve() {
	offload=$3
	guest eval "$(printf 'MORE_CIPHERS=%q NGINX_CONF=%q start_server %q %q %q %q' \
		"$(old_ciphers)" "${4-}" "$1" "$PKI/$2".{crt,key} "$offload")"
	soak --count 1
}

# Starts NSS's selfserv with a new RSA-2048 key on a token. The guest needs a master key.
serve_from_token() {
	offload=token
	guest eval 'source selftests/pkcs11/token.sh
		make_certificate www -k rsa -g 2048 &>/dev/null; start_selfserv -n web:www'
	# Not counted: each thread that finds the key unloaded has the card check it.
	soak --count 1
}

# soak KEYWAY-SOAK-OPTION...: for each client. None may fail. Sets $handshakes to their total,
# and $start and $end.
#
# A forwarded port has a backlog of one. Clients that all connected at once would spend seconds on
# repeating their SYNs, so each is a process, started a little after the last.
soak() {
	local reports client

	start=$EPOCHREALTIME
	reports=$(for ((client = 0; client < CLIENTS; client++)); do
		LD_PRELOAD=$preload build/bin/keyway-soak --quiet --json --clients 1 --timeout 60 \
			--group X25519:P-256 "$@" "127.0.0.1:$port" &
		sleep 0.005
	done)
	end=$EPOCHREALTIME
	jq -se "length == $CLIENTS and all(.failed == 0)" <<<"$reports" >/dev/null ||
		die "handshakes failed: $reports"
	handshakes=$(jq -s 'map(.completed + .unmeasured) | add' <<<"$reports")
}

# handshakes NAME COST KEYWAY-SOAK-OPTION...: a sample of handshakes a second, each of which takes
# COST operations; one called NAME-share of the percentage of those that the cards did; and
# NAME-idle, of the guest's time. The command in $meanwhile, if any, runs beside the clients.
#
# Clients tend to finish in waves, so a window of fixed length could be wrong by all of them. This
# one runs from an idle server until the last client has finished.
handshakes() {
	local on_card on_cpu busy_us

	begin_counting
	"${meanwhile:-true}" &
	soak "${@:3}"
	wait $!
	end_counting
	check_operations $(($2 * handshakes))
	awk -v name="$1" "BEGIN {
		print name, $handshakes / ($end - $start)
		print name \"-share\", 100 * $on_card / ($2 * $handshakes)
		print name \"-idle\", $idle_percent
	}"
}

begin_counting() {
	on_card=$(guest operations pubkey) on_cpu=$(guest fallbacks)
	cpu_before=$(guest cpu_times)
}

# Sets $on_card, $on_cpu, $busy_us and $idle_percent.
end_counting() {
	local cpu_after total_us

	cpu_after=$(guest cpu_times)
	total_us=$((${cpu_after% *} - ${cpu_before% *}))
	busy_us=$((total_us - ${cpu_after#* } + ${cpu_before#* }))
	idle_percent=$((100 - (100 * busy_us + total_us / 2) / total_us))
	on_card=$(($(guest operations pubkey) - on_card)) on_cpu=$(($(guest fallbacks) - on_cpu))
}

# check_operations COUNT: besides those, a worker checks a key when it first uses it. Apache does
# so in each thread that has a client at that moment.
check_operations() {
	local extra=$((on_card + on_cpu - $1)) checks=0

	[[ $offload == token ]] || checks=$(($(guest server_workers | wc -l) / servers))
	[[ $offload == token || $(guest cat /run/server/name) != apache ]] || checks=$CLIENTS
	case $offload in
	token) ((extra == 0 && on_cpu == 0)) ;;
	none) ((on_card + on_cpu == 0)) ;;
	always) ((extra >= 0 && extra <= checks && on_cpu == 0)) ;;
	auto) ((extra >= 0 && extra <= checks && on_card > 0)) ;;
	esac || die "of $1 operations with offload $offload, the card ran $on_card and the CPU $on_cpu"
}
