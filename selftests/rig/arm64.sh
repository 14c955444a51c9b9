#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver is not tied to x86.

source "$(dirname "$0")/../lib/test.sh"

modules_compile_for_arm64_with_no_finding() {
	local module

	scripts/lint --only arm64
	for module in keyway algif/algif_keyway; do
		expect_match "$(readelf -h "build/lint/arm64/kernel/$module.ko")" AArch64
	done
}

run_cases modules_compile_for_arm64_with_no_finding
