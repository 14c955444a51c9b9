#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: guard.sh PART...
# None of these parts has changed in a way that breaks an existing program.

source "$(dirname "$0")/../lib/test.sh"

recorded_facts_still_hold() {
	selftests/compat/abi check "$1"
}

run_cases "${@/#/recorded_facts_still_hold }"
