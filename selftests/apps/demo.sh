#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The demo, at default settings.

source "$(dirname "$0")/../lib/test.sh"

demo_shows_all_five_on_the_card() {
	expect_offload 100 expect_status 0 scripts/demo
	expect_match "$output" 'LUKS2.*nginx.*kTLS.*RSA.*Diffie-Hellman.*All five'
}

demo_fails_when_the_cpu_does_the_work() {
	keywayctl offline all >/dev/null
	defer keywayctl online all
	expect_failure 'FAILED: the card completed 0 requests' scripts/demo
}

run_cases demo_shows_all_five_on_the_card demo_fails_when_the_cpu_does_the_work
