#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The runner and the shell helpers must not let a broken test pass.

source "$(dirname "$0")/../lib/test.sh"

# judged TOTALS TEST [RIG-STATUS]
judged() {
	selftests/lib/run-tests "$2" | awk -f selftests/lib/results.awk -v "status=${3:-0}" \
		-v "totals=$tmp/totals" >"$tmp/report"
	expect_eq "$(<"$tmp/totals")" "$1" "passed, failed and skipped of: $2"
}

results_are_counted() {
	judged '1 1 1' 'printf "1..3\nok 1 a\nnot ok 2 b\nok 3 c # SKIP no disk\n"; exit 1'
	grep -q 'skipped: .* c: no disk$' "$tmp/report"
	judged '0 0 1' 'echo "1..0 # SKIP no vectors"; exit 4'
}

unfinished_test_fails() {
	judged '1 1 0' 'echo ok 1'
	judged '1 1 0' 'echo 1..2; echo ok 1'
	judged '1 1 0' 'echo 1..1; echo ok 1; exit 139'
	judged '0 1 0' 'echo 1..0'
	judged '0 1 0' ./no-such-test
}

rig_failure_fails_tests_that_passed() {
	judged '1 1 0' 'echo 1..1; echo ok 1' 125
}

shell_case_stops_at_its_first_failure_and_cleans_up() {
	cat >"$tmp/test" <<-EOF
		source selftests/lib/test.sh
		broken() { defer touch "$tmp/cleaned up"; false; true; }
		skipped() { skip why; false; }
		run_cases broken skipped true
	EOF
	judged '1 1 1' "bash $tmp/test"
	[[ -e "$tmp/cleaned up" ]]
}

run_cases results_are_counted \
	unfinished_test_fails \
	rig_failure_fails_tests_that_passed \
	shell_case_stops_at_its_first_failure_and_cleans_up
