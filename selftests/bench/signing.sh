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

# on_token FOLDER MODULE SPEED-ARG...
on_token() {
	mkdir -p "$1"
	echo "directories.tokendir = $1" >"$1.conf"
	KEYWAY_TOKEN_DIR=$1 SOFTHSM2_CONF=$1.conf build/selftests/pkcs11/speed "${@:2}"
}

time_searches() {
	on_token "$(mktemp -d)" "$KEYWAY_MODULE" find
}

# module_rate cards|peer MODULE THREADS MILLISECONDS
module_rate() {
	local signatures=0 token=/run/token-$1

	[[ -d $token ]] || on_token "$token" "$2" init
	counted on_token "$token" "$2" sign "${@:3}"
	[[ $1 == peer ]] || signatures=${output% *}
	# Besides those, the PIN is checked and the key is sealed.
	((on_cards >= signatures && on_cards <= (signatures ? signatures + 20 : 0))) ||
		die "$2: the cards ran $on_cards requests, not $signatures"
	echo "${output#* }"
}

# through_module NAME cards|peer MODULE THREADS
through_module() {
	local rate

	rate=$(module_rate "${@:2}" 2000)
	echo "$1 $rate"
}
