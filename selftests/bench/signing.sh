# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: samples of RSA-2048 signatures a second, through OpenSSL and through PKCS#11.

# shellcheck disable=SC2034 # for the benchmarks
readonly KEYWAY_MODULE=build/lib/keyway-pkcs11.so

# through_provider NAME auto|always SECONDS [SPEED-OPTION...]
through_provider() {
	local settings signatures

	settings=$(<Documentation/examples/openssl.cnf)
	echo "${settings/offload = auto/offload = $2}" >/run/bench.cnf
	counted env OPENSSL_CONF=/run/bench.cnf \
		bash -c 'openssl speed -mr -elapsed -seconds "$@" rsa2048 2>&1' - "${@:3}"
	[[ $output =~ \+R1:([0-9]+): ]] || die "$1: no count of signatures in '$output'"
	signatures=${BASH_REMATCH[1]}
	# The CPU rightly gets the verifications that follow, so its count says nothing.
	((on_cards >= signatures)) || die "$1: the card made $on_cards of $signatures signatures"
	key_rate "$1" <<<"$output"
}

# on_blank_token MODULE sign|find [THREADS]
on_blank_token() {
	local tokens

	tokens=$(mktemp -d)
	echo "directories.tokendir = $tokens" >"$tokens.conf"
	KEYWAY_TOKEN_DIR=$tokens SOFTHSM2_CONF=$tokens.conf build/selftests/pkcs11/speed "$@"
}

# through_module NAME cards|peer MODULE THREADS
through_module() {
	local signatures=0

	counted on_blank_token "$3" sign "$4"
	[[ $2 == peer ]] || signatures=${output% *}
	# Besides those, the new token is bound to the master key, its PINs are set, and the key is made.
	((on_cards >= signatures && on_cards <= (signatures ? signatures + 20 : 0))) ||
		die "$1: the cards ran $on_cards requests, not $signatures"
	echo "$1 ${output#* }"
}
