# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the tests of the servers, which run on the host and drive one guest each.

source "${BASH_SOURCE[0]%/*}/../lib/test.sh"
source "${BASH_SOURCE[0]%/*}/remote.sh"
source "${BASH_SOURCE[0]%/*}/clients.sh"

readonly PKI=$PWD/build/selftests/servers

# boot VM-OPTION...
boot() {
	start_guest --kernel "$KEYWAY_KERNEL" --servers "$@" || exit
}

# serve SERVER CERTIFICATE OFFLOAD [KEY]: a server that an earlier case started is used again.
# MORE_CIPHERS is as for start_server.
serve() {
	local current=$guest_files/server wanted="$* ${MORE_CIPHERS:-}"

	[[ ! -e $current || $(<"$current") != "$wanted" ]] || return 0
	forget_server
	guest with_ciphers "${MORE_CIPHERS:-}" start_server "$1" "$PKI/$2.crt" "${4:-$PKI/$2.key}" "$3"
	echo "$wanted" >"$current"
}

forget_server() {
	rm -f "$guest_files/server"
}

# expect_operations COUNT COMMAND...: it must cost exactly so many public-key operations.
# A worker checks a key when it first uses it, so each worker may cause one repeat.
expect_operations() {
	local before used repeats=0

	while :; do
		before=$(guest operations pubkey)
		"${@:2}"
		used=$(($(guest operations pubkey) - before))
		((used != $1)) || return 0
		if ((used != $1 + 1 || ++repeats > $(guest server_workers | wc -l))); then
			fail "the card did $used operations, not $1, for: ${*:2}"
		fi
	done
}

# The last case of each test.
nothing_has_crashed() {
	guest stop_server
	output=$(guest dmesg)
	expect_failure '^$' grep -A3 'fatal signal' <<<"$output"
	[[ $KEYWAY_KERNEL != debug ]] || expect_status 0 guest selftests/lib/kmemleak.sh
	stop_guest
}
