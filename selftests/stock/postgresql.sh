#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# PostgreSQL. If it started with a key that cannot work, clients would carry on in plain text.

source "$(dirname "$0")/lib.sh"

# The newest is the layer's.
BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
readonly BIN DATA=$STOCK/postgresql
export LC_ALL=C TZ=UTC HOME=/nonexistent

make_cluster() {
	install -d -o "$ID" "$DATA"
	expect_status 0 "${MEMBER[@]}" "$BIN/initdb" --no-sync --auth=trust -D "$DATA"
}

# Sets $server to its command.
use_key() {
	take "$1"
	server=("${MEMBER[@]}" "$BIN/postgres" -D "$DATA" -h 127.0.0.1 -k '' -c fsync=off -c jit=off
		-c ssl=on -c "ssl_cert_file=$certificate" -c "ssl_key_file=$key"
		-c "ssl_ca_file=$STOCK/ca.crt")
}

# ask SETTINGS ANSWER PREFIX...: with the client's default sslmode, which would do without TLS.
ask() {
	expect_status 0 "${@:3}" "$BIN/psql" -XAt "host=127.0.0.1 dbname=postgres gssencmode=disable $1" \
		-c 'select ssl, client_dn from pg_stat_ssl where pid = pg_backend_pid()'
	expect_eq "$output" "$2"
}

server_and_client_use_the_card() {
	use_key "$1"
	start 'ready to accept' "${server[@]}"
	expect_card 2 ask '' 't|' "${WITHOUT_PROVIDER[@]}" "${MEMBER[@]}"
	expect_card 4 ask "sslcert=$certificate sslkey=$key" 't|/CN=localhost' "${MEMBER[@]}"
}

it_does_not_start_with_a_key_that_is() {
	use_key sealed-p256
	spoil "$1"
	expect_status 1 timeout $((60 * ${KEYWAY_SLOWDOWN:-1})) "${server[@]}"
	expect_match "$output" "FATAL: +could not load private key file .*sealed key: .*$cause"
}

run_cases make_cluster "${KEYS[@]/#/server_and_client_use_the_card }" \
	"it_does_not_start_with_a_key_that_is "{damaged,foreign,forbidden} nothing_has_crashed
