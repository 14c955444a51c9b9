#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kTLS against user-space OpenSSL.

source "$(dirname "$0")/lib.sh"

# stream VERSION DIRECTION [OPTION...]: sets $records.
stream() {
	local summary

	summary=$(ktls-stream --tls "$1" --direction "$2" --bytes 500000 \
		--seed "${KEYWAY_SEED:-1}" "${@:3}")
	expect_match "$summary" "^TLSv$1 .* in ([0-9]+) records"
	records=${BASH_REMATCH[1]}
}

stream_on_the_card() {
	local before

	before=$(completed)
	expect_only_card 1 stream "$@"
	expect_eq $(($(completed) - before)) "$records" "requests, one for each record"
}

card_does_every_record() {
	use_card ordinary
	stream_on_the_card "$1" "$2" --key-bits "$3"
}

slow_card_loses_no_record() {
	use_card tiny
	stream_on_the_card "$1" both --write-size 65536
}

# While the host has no core for its engine, the card is slow and the CPU is the right choice. The
# driver must then find the card again as it goes on measuring.
default_settings_send_full_records_to_the_card() {
	local before deadline=$((SECONDS + 120))

	use_card ordinary auto
	skip_if_debugging_outweighs gcm_single 16384
	while ((SECONDS < deadline)); do
		before=$(completed)
		stream "$@" --write-size 65536
		(($(completed) - before < 8)) || return 0
	done
	fail "no stream had 8 of its records on the card; gcm_single is $(<"$DRIVER/thresholds/gcm_single")"
}

# Whatever the cipher, the kernel drops the one record that a full socket has only partly taken.
# close_full_socket VERSION write|sendfile gcm|ccm
close_full_socket() {
	local accepted lost

	output=$(build/selftests/apps/ktls-close "$@")
	read -r accepted lost <<<"$output"
	((lost <= 16384)) || fail "of $accepted bytes that the kernel accepted, $lost never arrived"
}

close_loses_no_more_than_on_the_cpu() {
	use_card "$1"
	# Where the socket fills is a matter of chance.
	for _ in 1 2 3; do
		expect_only_card 4 close_full_socket "${@:2}" gcm
	done
}

# The kernel builds CCM on our CTR. The first connection also has it test that pair.
ccm_stays_on_the_cpu_and_loses_no_more() {
	use_card tiny
	close_full_socket "$@" ccm
	for _ in 1 2 3; do
		expect_growth completed 0 0 expect_kept_on_cpu 4 close_full_socket "$@" ccm
	done
}

# With offload=always, the check of a module's signature would count as a request.
modprobe -a tls ccm || exit
run_cases "card_does_every_record "{1.2,1.3}" "{"send 128","receive 128","both 256"} \
	"slow_card_loses_no_record "{1.2,1.3} \
	"close_loses_no_more_than_on_the_cpu "{"ordinary 1.2","tiny 1.3"}" "{write,sendfile} \
	"ccm_stays_on_the_cpu_and_loses_no_more "{"1.2 write","1.3 sendfile"} \
	"default_settings_send_full_records_to_the_card "{1.2,1.3}" "{send,receive}
