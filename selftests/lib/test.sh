# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For tests in shell: source this, write each case as a function, and end with run_cases.

# shellcheck source=/dev/null
source "${KEYWAY_KSELFTEST_DIR:?run this through selftests/run or scripts/vm}/ktap_helpers.sh"

readonly DRIVER=/sys/bus/pci/drivers/keyway PARAMETERS=/sys/module/keyway/parameters

# run_cases CASE...: a CASE is a function's name, with any arguments in the same string.
# Each runs in a subshell, with an empty folder $tmp, and fails at its first failing command.
run_cases() {
	local name scratch status

	set +e
	scratch=$(mktemp -d) && chmod 755 "$scratch" || exit
	ktap_print_header
	ktap_set_plan $#
	for name; do
		tmp=$scratch/$KTAP_TESTNO
		mkdir "$tmp"
		# Not a pipe: a daemon that the case leaves behind would hold it open.
		(run_case "$name") >"$scratch/output" 2>&1
		status=$?
		[[ ! -s $scratch/output ]] || awk '{ print "# " $0 }' "$scratch/output"
		if ((status)); then
			ktap_test_fail "$name"
		elif [[ -e $scratch/skip ]]; then
			__ktap_test ok "$name" "SKIP $(<"$scratch/skip")"
			((KTAP_CNT_SKIP += 1))
		else
			ktap_test_pass "$name"
		fi
		rm -rf --one-file-system "$tmp" "$scratch/skip" 2>/dev/null || true
	done
	rm -rf --one-file-system "$scratch" 2>/dev/null
	ktap_finished
}

run_case() {
	deferred=()
	trap run_deferred EXIT
	trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
	set -eEo pipefail
	shopt -s inherit_errexit
	eval "$1"
}

# defer COMMAND...: runs when the case ends, however it ends, last first. Its status is ignored.
defer() {
	deferred=("${*@Q}" "${deferred[@]}")
}

run_deferred() {
	local status=$? command

	set +e
	trap - ERR
	for command in "${deferred[@]}"; do
		eval "$command"
	done
	exit "$status"
}

fail() {
	echo "$*" >&2
	exit 1
}

# skip REASON: ends the case.
skip() {
	echo "$*" >"$scratch/skip"
	exit 0
}

# skip_all REASON: ends the test, before run_cases.
skip_all() {
	ktap_print_header
	ktap_skip_all "$*"
	exit "$KSFT_SKIP"
}

# expect_eq ACTUAL EXPECTED [WHAT]
expect_eq() {
	[[ $1 == "$2" ]] || fail "${3:-value}: expected '$2', got '$1'"
}

# expect_match TEXT REGEX
expect_match() {
	[[ $1 =~ $2 ]] || fail "expected a match of '$2' in: $1"
}

# expect_status STATUS COMMAND...: leaves all that COMMAND printed in $output.
expect_status() {
	local status=0

	output=$("${@:2}" 2>&1) || status=$?
	((status == $1)) || fail "expected status $1, got $status, from: ${*:2}"$'\n'"$output"
}

# expect_failure REGEX COMMAND...: "set -e" overlooks "! COMMAND", so use this.
expect_failure() {
	if output=$("${@:2}" 2>&1); then
		fail "expected a failure from: ${*:2}"
	fi
	expect_match "$output" "$1"
}

# wait_until [SECONDS] COMMAND...: fails the case unless COMMAND succeeds in time (60 seconds).
wait_until() {
	local limit=60 deadline

	[[ $1 == *[!0-9]* ]] || { limit=$1 && shift; }
	deadline=$((SECONDS + limit * ${KEYWAY_SLOWDOWN:-1}))
	until "$@"; do
		((SECONDS <= deadline)) || fail "gave up waiting for: $*"
		sleep 0.1
	done
}

# kernel_at_least MAJOR MINOR
kernel_at_least() {
	local major minor

	IFS=.-+ read -r major minor _ </proc/sys/kernel/osrelease
	((major > $1 || (major == $1 && minor >= $2)))
}

# sum_into VARIABLE FILE...: with no new process, since those are slow under emulation.
sum_into() {
	local file number sum=0

	for file in "${@:2}"; do
		read -r number <"$file" || return
		sum=$((sum + number))
	done
	printf -v "$1" %d "$sum"
}

# sum_of FILE...
sum_of() {
	local total

	sum_into total "$@" && echo "$total"
}

# fallbacks [REASON]: the requests that ran on the CPU for that reason, or for any.
fallbacks() {
	# shellcheck disable=SC2086 # the default is a pattern
	sum_of "$DRIVER"/fallbacks/${1:-*}
}

# card_stat NAME [CARD]: a counter of keywayCARD, or its sum over every card.
card_stat() {
	# shellcheck disable=SC2086 # the default is a pattern
	sum_of /sys/class/keyway/keyway${2:-*}/stats/"$1"
}

# completed [CARD]
completed() {
	card_stat completed "$@"
}

# expect_offload COUNT COMMAND...: the cards must complete at least COUNT requests meanwhile.
expect_offload() {
	local before after

	before=$(completed)
	"${@:2}"
	after=$(completed)
	((after - before >= $1)) ||
		fail "the cards completed $((after - before)) requests, not $1 or more, for: ${*:2}"
}

# set_parameter NAME VALUE: until the case ends.
set_parameter() {
	defer write_to "$PARAMETERS/$1" "$(<"$PARAMETERS/$1")"
	write_to "$PARAMETERS/$1" "$2"
}

write_to() {
	echo "$2" >"$1"
}

needs_built_in_card() {
	[[ -z ${KEYWAY_DAEMON:-} ]] || skip "only QEMU's built-in card takes faults and shows its cache"
}

# set_property SLOT NAME JSON: of the card that QEMU calls kwSLOT. Needs --guest-qmp.
set_property() {
	needs_built_in_card
	vm-qmp qom-set "{'path': 'kw$1', 'property': '$2', 'value': $3}" >/dev/null
}

# inject SLOT FAULT
inject() {
	set_property "$1" fault "'$2'"
}
