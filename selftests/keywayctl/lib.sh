# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the tests of keywayctl. Those that run in a guest have two cards.

source "${BASH_SOURCE[0]%/*}/../apps/lib.sh"

readonly CARDS=/sys/class/keyway FIXTURES=selftests/fixtures PKI=build/selftests/servers

# address_of NUMBER
address_of() {
	basename "$(readlink "$CARDS/keyway$1/device")"
}

state_is() {
	[[ $(<"$CARDS/keyway$1/state") == "$2" ]]
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# changed OFFSET <FILE: a sealed key with one bit changed. A negative offset is from the blob's end.
changed() {
	echo '-----BEGIN KEYWAY SEALED KEY-----'
	sed '1d;$d' | base64 -d | perl -0777 -pe "substr(\$_, $1, 1) ^= chr 1" | base64
	echo '-----END KEYWAY SEALED KEY-----'
}

# with_mock MOCK PATH COMMAND...: runs COMMAND where MOCK hides PATH.
with_mock() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -c 'mount --no-mtab --bind "$1" "$2" && shift 2 && exec "$@"' sh "$@"
}

# expect_error STATUS REGEX COMMAND...: it prints that one line and nothing else.
expect_error() {
	expect_status "$1" "${@:3}"
	expect_match "$output" "^keywayctl: .*$2"
	[[ $output != *$'\n'* ]] || fail "more than one line: $output"
}

# expect_json FILE FILTER: FILTER gets the array of FILE's documents.
expect_json() {
	jq --exit-status --slurp "$2" "$1" >/dev/null ||
		fail "not true: $2"$'\n'"$(tail -n 1 "$1")"
}
