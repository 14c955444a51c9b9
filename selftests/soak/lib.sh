# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Servers for keyway-soak, all on loopback, and checks of its report.

source "$(dirname "$0")/../lib/test.sh"

# identity NAME KEY-OPTION...: a key and a certificate for localhost, in $tmp/NAME.pem
identity() {
	openssl req -x509 -nodes -subj "/CN=$1" -addext subjectAltName=DNS:localhost,IP:127.0.0.1 \
		-newkey "${@:2}" -keyout "$tmp/$1.key" -out "$tmp/$1.crt" 2>/dev/null
	cat "$tmp/$1".{key,crt} >"$tmp/$1.pem"
}

ec_identity() {
	identity "$1" ec -pkeyopt ec_paramgen_curve:P-256
}

stop() {
	kill "$1" 2>/dev/null
	wait "$1" || true
}

# start_listener COMMAND...: sets $port and $server from what it prints, which goes to $tmp/log.
start_listener() {
	rm -f "$tmp/log"
	"$@" >"$tmp/log" 2>&1 &
	listener=$!
	defer stop "$listener"
	wait_until grep -qsE '^(ACCEPT .*:)?[0-9]+$' "$tmp/log"
	port=$(sed -nE 's/^(ACCEPT .*:)?([0-9]+)$/\2/p' "$tmp/log")
	server=127.0.0.1:$port
}

# start_server MANNER [RESPONSE]: see server.c. RESPONSE may have backslash escapes.
start_server() {
	[[ -e $tmp/server.pem ]] || ec_identity server
	start_listener build/selftests/soak-server "${address:-127.0.0.1}" "$tmp/server.pem" "$1" \
		${2+"${2@E}"}
}

# start_openssl IDENTITY [OPTION...]
start_openssl() {
	start_listener openssl s_server -accept 127.0.0.1:0 -www -cert "$tmp/$1.pem" "${@:2}"
}

# soak STATUS OPTION...: leaves the report in $output.
soak() {
	expect_status "$1" keyway-soak --json --quiet --timeout 100 "${@:2}" "$server"
}

# expect_report FILTER
expect_report() {
	jq -e "$1" <<<"$output" >/dev/null || fail "not true: $1"$'\n'"of: $output"
}

# logged COUNT REGEX: whether the server has printed just so many such lines.
logged() {
	[[ $(grep -cE "$2" "$tmp/log") == "$1" ]]
}
