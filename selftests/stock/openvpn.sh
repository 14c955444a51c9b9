#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# OpenVPN, which loads a provider of its own beside ours, and gives up root.

source "$(dirname "$0")/lib.sh"

readonly COMMON=(openvpn --dev null --disable-dco --ca "$PKI/ca.crt" --user stock --verb 3
	--data-ciphers AES-256-GCM --local 127.0.0.1)
readonly SERVER=(--tls-server --dh none --lport 1194) CLIENT=(--tls-client --lport 0
	--remote 127.0.0.1 1194)
readonly CONNECTED='Initialization Sequence Completed'

# connect server|client: the side that has the provider and $key. The other has neither.
connect() (
	local ours=("${COMMON[@]}" --cert "$certificate" --key "$key") server client first
	local theirs=("${WITHOUT_PROVIDER[@]}" "${COMMON[@]}" --cert "$PKI/p384.crt"
		--key "$PKI/p384.key")

	deferred=()
	trap run_deferred EXIT
	server=("${ours[@]}") client=("${theirs[@]}")
	[[ $1 == server ]] || server=("${theirs[@]}") client=("${ours[@]}")
	start 'link local' "${server[@]}" "${SERVER[@]}"
	first=("$!" "$log")
	start "$CONNECTED" "${client[@]}" "${CLIENT[@]}"
	wait_until has_said "${first[@]}" "VERIFY OK: depth=0.*Peer Connection Initiated"
)

# server|client KEY
it_connects_as_the() {
	take "$2"
	expect_card 2 connect "$1"
}

run_cases "${KEYS[@]/#/it_connects_as_the server }" "${KEYS[@]/#/it_connects_as_the client }" \
	nothing_has_crashed
