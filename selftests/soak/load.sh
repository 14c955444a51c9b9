#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# keyway-soak makes the connections that it was asked for, and reports what the server saw.

source "$(dirname "$0")/lib.sh"

count_gives_that_many_full_handshakes() {
	start_server serve
	soak 0 --count 50 --clients 7 --protocol "$1"
	expect_report '.completed == 50 and .failed == 0 and .unmeasured == 0 and
		.peak_connections == 7 and .failures == [] and (.interrupted | not)'
	expect_report '(.rate * .seconds | round) == 50'
	expect_report '.latency_ms | [.min, .p50, .p90, .p99, .max] | .[0] > 0 and . == sort'
	logged 50 '^handshake -$'
}

time_ends_a_run_and_every_connection_is_accounted_for() {
	start_server slow
	# On a busy machine none may complete, which gives status 1.
	output=$(keyway-soak --json --quiet --timeout 100 --time 1 --clients 2 "$server" || true)
	expect_report '.seconds == 1 and .rate == .completed and .unmeasured <= 2 and .failed == 0'
	logged "$(jq '.completed + .unmeasured' <<<"$output")" ^handshake
}

warm_up_is_left_out() {
	start_server serve
	soak 0 --warm-up 1 --count 3 --clients 5
	expect_report '.completed == 3 and .unmeasured >= 2 and .negotiated[0].count == 3'
	logged "$(jq '.completed + .unmeasured' <<<"$output")" ^handshake
}

# expect_negotiated 'PROTOCOL CIPHER GROUP SIGNATURE KEY' OPTION...
expect_negotiated() {
	soak 0 --count 2 --get / "${@:2}"
	expect_eq "$(jq -r '.negotiated[] | join(" ")' <<<"$output")" "$1 2"
}

protocol_cipher_group_and_signature_can_be_chosen() {
	local chacha=TLS_CHACHA20_POLY1305_SHA256 aes=TLS_AES_128_GCM_SHA256 gcm=AES128-GCM-SHA256

	identity rsa rsa:2048
	ec_identity ec
	start_openssl rsa -dcert "$tmp/ec.pem"
	expect_negotiated "TLSv1.3 $chacha secp384r1 ECDSA EC-256" \
		--cipher $chacha --group P-384 --sigalgs ECDSA+SHA256
	expect_negotiated "TLSv1.3 $aes X25519 RSA-PSS RSA-2048" --protocol 1.3 \
		--cipher "$gcm:$aes" --group X25519 --sigalgs RSA-PSS+SHA256
	expect_negotiated "TLSv1.2 ECDHE-RSA-$gcm X25519 RSA RSA-2048" --protocol 1.2 \
		--cipher "$aes:ECDHE-RSA-$gcm" --group X25519 --sigalgs RSA+SHA256
	expect_negotiated "TLSv1.2 $gcm none none RSA-2048" --cipher $gcm
}

finite_field_groups_are_named_by_size() {
	local dhe=DHE-RSA-AES128-GCM-SHA256 aes=TLS_AES_128_GCM_SHA256

	[[ :$(openssl ciphers) == *:$dhe* ]] || skip "the system's OpenSSL has no DHE"
	identity rsa rsa:2048
	start_openssl rsa
	expect_negotiated "TLSv1.2 $dhe DH-2048 RSA-PSS RSA-2048" --cipher $dhe
	expect_negotiated "TLSv1.3 $aes DH-2048 RSA-PSS RSA-2048" --cipher $aes --group ffdhe2048
}

get_sends_the_path_and_the_name() {
	start_server serve
	soak 0 --count 5 --get '/a?b=%20"c' --sni www.example
	logged 5 '^handshake www.example$'
	logged 5 '^GET /a\?b=%20"c HTTP/1.0'
	logged 5 "^Host: www.example:$port"
}

get_reads_a_body_of_many_records() {
	start_server abrupt "HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n$(printf %100000s '')"
	soak 0 --count 3 --get /
}

handshakes_can_be_abandoned() {
	start_server serve
	soak 0 --count 40 --abandon "$1"
	expect_report '.completed == 40 and .negotiated == []'
	wait_until logged 40 '^abandoned$'
}

only_abandoning_at_the_reply_waits_for_the_server() {
	start_server silent
	soak 0 --count 2 --abandon hello
	soak 1 --count 2 --abandon reply --timeout 0.2
	expect_report '.failures[0].cause == "timeout"'
}

ramp_holds_more_than_the_soft_descriptor_limit() {
	(($(ulimit -Hn) > 2000)) || skip "the hard limit on descriptors is too low"
	start_server serve
	ulimit -Sn 256
	soak 0 --ramp 5000 --count 1200 --get / --group X25519
	expect_report '.completed == 1200 and .peak_connections == 1200'
	logged 1200 '^Connection: keep-alive'
}

ramp_that_time_ends_needs_no_descriptors_for_the_rest() {
	start_server silent
	ulimit -n 100
	soak 1 --ramp 20 --clients 2 --count 5000 --time 0.5 --timeout 0.1
	expect_report '.failed >= 1 and .failed <= 11'
}

ramp_never_runs_ahead_of_its_pace() {
	start_server serve
	soak 0 --ramp 20 --count 11
	expect_report '.completed == 11 and .seconds >= 0.5'
}

# This server never answers, so each connection is under way until its time-out.
clients_limit_a_ramps_connections_under_way() {
	start_server silent
	soak 1 --ramp 1000 --clients 2 --count 5 --timeout 0.1
	expect_report '.failed == 5 and .peak_connections == 2'
}

a_signal_ends_the_hold_with_a_report() {
	local pid

	start_server serve
	keyway-soak --json --ramp 100 --count 4 --hold 200 --timeout 100 "$server" \
		>"$tmp/report" 2>"$tmp/progress" &
	pid=$!
	wait_until grep -qs ' 4 done, .* 0 failed, 4 open$' "$tmp/progress"
	kill "-$1" $pid
	wait $pid
	output=$(<"$tmp/report")
	expect_report '.interrupted and .completed == 4'
}

the_text_report_has_it_all() {
	start_server serve
	expect_status 0 keyway-soak --quiet --timeout 100 --count 3 --group P-256 "localhost:$port"
	expect_match "$output" "^target +localhost:$port.completed +3 in .*rate +[0-9.]+ a second"
	expect_match "$output" 'p99 [0-9.]+,.*TLSv1.3 .* group prime256v1, .*\(3\).failed +0$'
	logged 3 '^handshake localhost$'
}

ipv6_works() {
	grep -qs '^0*1 ' /proc/net/if_inet6 || skip "the system has no IPv6 loopback"
	address=::1 start_server serve
	server="[::1]:$port"
	soak 0 --count 2 --get /
	logged 2 "^Host: \[::1\]:$port"
}

certificates_are_verified_and_presented() {
	ec_identity server
	ec_identity client
	start_openssl server -Verify 1 -verify_return_error -CAfile "$tmp/client.crt"
	soak 0 --count 2 --ca "$tmp/server.crt" --cert "$tmp/client.pem"
	soak 0 --count 2 --ca "$tmp/server.crt" --sni localhost --protocol 1.2 \
		--cert "$tmp/client.crt" --key "$tmp/client.key"
}

# It is looked at while it waits for the certificate, and never connects.
a_client_key_stays_out_of_core_dumps() {
	local writer pid user=()

	((EUID)) || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	cp build/bin/keyway-soak "$tmp"
	mkfifo -m 666 "$tmp/pipe"
	"${user[@]}" "$tmp/keyway-soak" --count 1 --cert "$tmp/pipe" 127.0.0.1:1 2>/dev/null &
	pid=$!
	exec {writer}>"$tmp/pipe"
	# The files of a process that cannot be dumped belong to root.
	expect_eq "$(stat -c %u "/proc/$pid/status")" 0 owner
	exec {writer}>&-
	wait $pid || true
}

run_cases "count_gives_that_many_full_handshakes 1."{2,3} \
	time_ends_a_run_and_every_connection_is_accounted_for warm_up_is_left_out \
	protocol_cipher_group_and_signature_can_be_chosen finite_field_groups_are_named_by_size \
	get_sends_the_path_and_the_name get_reads_a_body_of_many_records \
	"handshakes_can_be_abandoned "{hello,reply} \
	only_abandoning_at_the_reply_waits_for_the_server \
	ramp_holds_more_than_the_soft_descriptor_limit ramp_never_runs_ahead_of_its_pace \
	ramp_that_time_ends_needs_no_descriptors_for_the_rest \
	clients_limit_a_ramps_connections_under_way "a_signal_ends_the_hold_with_a_report "{INT,TERM} \
	the_text_report_has_it_all ipv6_works certificates_are_verified_and_presented \
	a_client_key_stays_out_of_core_dumps
