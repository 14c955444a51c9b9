#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fuzzes the parser of sealed keys, starting from the fixtures.

source "$(dirname "$0")/../lib/test.sh"

readonly OUT=build/selftests/libkeyway

the_blob_parser_survives_any_input() {
	local file kind inputs=500000

	[[ ${KEYWAY_TIER-} != full ]] || inputs=20000000
	mkdir "$tmp/corpus"
	for file in selftests/fixtures/sealed-*.pem; do
		sed -n '/^-----BEGIN/,/^-----END/{/^-/!p}' "$file" | base64 -d >"$tmp/corpus/${file##*/}"
	done
	cp selftests/fixtures/sealed-*.key "$tmp/corpus"
	"$OUT/fuzz_inspect" -runs="$inputs" -seed="${KEYWAY_SEED:-1}" -max_len=4200 \
		-artifact_prefix="$OUT/" "$tmp/corpus" >"$tmp/log" 2>&1 ||
		fail "$(tail -n 60 "$tmp/log")"
	grep -E '^#[0-9]+.DONE' "$tmp/log"
	for kind in '1 type '{1,2} '2 type '{1,2,5,8,{10..17}}; do
		grep -qx "accepted format $kind" "$tmp/log" || fail "no blob of format $kind was accepted"
	done
}

run_cases the_blob_parser_survives_any_input
