#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What /proc/crypto says of our drivers. Must be a boot's first test, with offload=always.

# shellcheck source=selftests/crypto/lib.sh
source "$(dirname "$0")/lib.sh"

drivers=({cbc,ctr}-aes curve25519 dh ecb-aes {ecdh,ecdsa}-nist-p{256,384} gcm-aes rsa{,-implicit}
	xts-{aes,paes})
! kernel_at_least 7 0 || drivers+=(mldsa{44,65,87})

# A line for each driver: its name, its algorithm, its priority and its self-test's result.
# A larval stands in for a driver that is still being tested, and always reads "passed".
table() {
	awk '{ field[$1] = $3 }
		$1 == "type" && $3 != "larval" {
			print field["driver"], field["name"], field["priority"], field["selftest"]
		}' /proc/crypto
}

all_have_passed() {
	[[ $(table | awk '$1 ~ /^[^(]*-keyway$/ && $4 == "passed" { print $1 }' | sort) == \
		"$(printf '%s-keyway\n' "${drivers[@]}" | sort)" ]]
}

# outranked_by_us yes|no: prints the drivers of our algorithms that we do, or do not, outrank.
outranked_by_us() {
	table | awk -v want="$1" '
		$1 ~ /^[^(]*-keyway$/ && ($1 !~ /^mldsa/ || want == "yes") { ours[$2] = $3 }
		$1 !~ /keyway/ { name[$1] = $2; priority[$1] = $3 }
		END {
			for (driver in name)
				if (name[driver] in ours &&
				    (ours[name[driver]] > priority[driver] ? "yes" : "no") == want)
					print driver
		}'
}

reload_with() {
	[[ ! -d /sys/module/algif_keyway ]] || rmmod algif_keyway
	wait_until rmmod keyway
	modprobe keyway "$@"
	wait_until all_have_passed
}

every_driver_passes_the_kernels_selftest_on_the_card() {
	local reason

	wait_until all_have_passed
	(($(<"$card/bulk/operations") > 0 && $(<"$card/pubkey/operations") > 0))
	for reason in cheaper full no_card too_large mapping card_error; do
		expect_eq "$(fallbacks "$reason")" 0 "fallbacks for the reason $reason"
	done
	# A few vectors have keys that are documented to be beyond the card.
	echo "on the card: $(completed); beyond it: $(fallbacks unsupported)"
	(($(fallbacks unsupported) * 5 < $(completed)))
}

expect_highest_priority() {
	expect_eq "$(outranked_by_us no)" "" "drivers that we do not outrank"
	expect_match "$(outranked_by_us yes)" rsa-generic
	[[ $(outranked_by_us yes) != *mldsa* ]] || fail "ML-DSA is only for those who name our driver"
}

always_outranks_the_cpu() {
	expect_highest_priority
	expect_offload 3 keyway-load --count 3 --size 16 'cbc(aes)'
}

named_serves_only_those_who_ask_by_name() {
	local before

	reload_with offload=named
	expect_eq "$(outranked_by_us yes)" "" "drivers that we outrank"
	before=$(completed)
	keyway-load --count 3 'cbc(aes)'
	keyway-load --count 3 --size 1024 rsa
	expect_eq "$(completed)" "$before" "requests on the card"
	expect_offload 3 keyway-load --count 3 --size 16 cbc-aes-keyway
	expect_failure busy tee "$PARAMETERS/offload" <<<auto
}

auto_outranks_the_cpu() {
	reload_with offload=auto
	expect_highest_priority
	expect_failure busy tee "$PARAMETERS/offload" <<<named
	expect_failure Invalid tee "$PARAMETERS/offload" <<<sometimes
	expect_eq "$(<"$PARAMETERS/offload")" auto
}

run_cases every_driver_passes_the_kernels_selftest_on_the_card always_outranks_the_cpu \
	named_serves_only_those_who_ask_by_name auto_outranks_the_cpu
