#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The openssl command with the provider preferred: on the card in a guest, and with no device on
# the host.

source "$(dirname "$0")/../lib/test.sh"

readonly data=build/selftests/provider/data example=Documentation/examples/openssl.cnf
export OPENSSL_MODULES=$PWD/build/lib/ossl-modules
unset OPENSSL_CONF

if [[ -e /dev/keyway ]]; then
	configuration=$data/always.cnf
	write_to /sys/class/keyway/keyway0/state online
	write_to /sys/class/keyway/keyway1/state offline
else
	configuration=$example
	expect_offload() { "${@:2}"; }
fi

ours() {
	OPENSSL_CONF=$configuration openssl "$@"
}

# into FILE COMMAND...
into() {
	"${@:2}" >"$1"
}

it_exports_one_symbol() {
	expect_eq "$(nm -D --defined-only -j "$OPENSSL_MODULES/keyway.so")" OSSL_provider_init
}

list_describes_everything() {
	local kind

	ours list -verbose -providers -key-managers -signature-algorithms -asymcipher-algorithms \
		-key-exchange-algorithms -decoders >"$tmp/list"
	for kind in 'name: Keyway' 'Keyway RSA-PSS keys' 'Keyway ECDSA' 'Keyway RSA encryption' \
		'Keyway DH' 'Keyway sealed EC keys'; do
		grep -q "$kind" "$tmp/list" || fail "no '$kind' in the list"
	done
}

a_bad_setting_is_named() {
	sed 's/^offload = auto/offload = sometimes/' "$example" >"$tmp/bad.cnf"
	expect_match "$(configuration=$tmp/bad.cnf ours dgst /dev/null 2>&1 || true)" \
		'offload must be auto or always, not "sometimes"'
}

dgst_signs_with_the_providers_loaded_as() {
	expect_offload 1 openssl dgst -provider "$1" -provider "$2" -sign "$data/rsa2048.pem" \
		-out "$tmp/signature" "$0"
	openssl dgst -prverify "$data/rsa2048.pem" -signature "$tmp/signature" "$0" >/dev/null
}

the_configuration_may_list_it_first() {
	sed '/^default = /d; s/^keyway = .*/&\ndefault = keyway_default/' "$configuration" \
		>"$tmp/reversed.cnf"
	configuration=$tmp/reversed.cnf expect_offload 1 \
		into /dev/null ours dgst -sign "$data/P-256.pem" "$0"
}

another_providers_digest_still_signs() {
	ln -s "$OPENSSL_MODULES/keyway.so" "$(env -u OPENSSL_MODULES openssl info -modulesdir)/legacy.so" "$tmp"
	export OPENSSL_MODULES=$tmp LD_LIBRARY_PATH=$PWD/build/lib
	openssl dgst -provider keyway -provider default -provider legacy -md4 \
		-sign "$data/rsa2048.pem" "$0" >"$tmp/ours"
	openssl dgst -provider default -provider legacy -md4 -sign "$data/rsa2048.pem" "$0" |
		cmp - "$tmp/ours"
}

genpkey_and_req_make_a_certificate() {
	expect_offload 1 ours genpkey -quiet -algorithm "$1" -pkeyopt "$2" -out "$tmp/key"
	expect_offload 1 ours req -x509 -key "$tmp/key" -subj /CN=test -out "$tmp/certificate"
	openssl verify -check_ss_sig -CAfile "$tmp/certificate" "$tmp/certificate" >/dev/null
}

genpkey_uses_a_group_from_a_file() {
	expect_offload 1 ours genpkey -paramfile "$data/group.pem" -out "$tmp/key"
	expect_match "$(openssl pkey -in "$tmp/key" -text -noout)" 'GROUP: ffdhe2048'
}

genpkey_makes_rsa_keys_on_the_cpu() {
	local before

	[[ ! -e /dev/keyway ]] || before=$(fallbacks unsupported)
	ours genpkey -quiet -algorithm RSA-PSS -pkeyopt bits:512 -out "$tmp/key"
	[[ ! -e /dev/keyway ]] || expect_eq $(($(fallbacks unsupported) - before)) 1 fallbacks
	expect_match "$(ours pkey -in "$tmp/key" -check -noout)" 'Key is valid'
}

pkeyutl_decrypts() {
	local options=(-inkey "$data/rsa2048.pem" -pkeyopt rsa_padding_mode:oaep)

	openssl pkeyutl -encrypt "${options[@]}" -out "$tmp/ciphertext" <<<secret
	expect_offload 1 ours pkeyutl -decrypt "${options[@]}" -in "$tmp/ciphertext" -out "$tmp/text"
	expect_eq "$(<"$tmp/text")" secret
}

# Each test takes a second, and OpenSSL 3.5 has many more for RSA.
speed_runs() {
	expect_offload 2 expect_status 0 env OPENSSL_CONF=$example \
		openssl speed -mr -elapsed -seconds 1 "$@"
	[[ $output == *+F[245]:* && $output != *[Ff]ail* ]] || fail "$output"
}

# serves KEY CERTIFICATE [S_SERVER-OPTION...]
serves() {
	local address

	OPENSSL_CONF=$configuration openssl s_server -accept 127.0.0.1:0 -naccept 1 -www -key "$1" \
		-cert "$2" "${@:3}" >"$tmp/log" 2>&1 &
	defer kill $! 2>/dev/null
	wait_until grep -qs '^ACCEPT ' "$tmp/log"
	address=$(sed -n 's/^ACCEPT //p' "$tmp/log")
	expect_offload 3 into "$tmp/page" openssl s_client -connect "$address" -quiet \
		-CAfile "$2" -verify_return_error -verify_quiet <<<'GET / HTTP/1.0'
	grep -q '^HTTP/1.0 200' "$tmp/page" || fail "$(<"$tmp/log")"
}

s_server_serves() {
	serves "$data/rsa2048.pem" "$data/rsa2048.crt" "$@"
}

a_sealed_key_is_read_only_with_a_card() {
	local key=selftests/fixtures/sealed-v1-rsa.pem

	{ printf '\xef\xbb\xbf' && cat "$data/P-256.crt" "$key"; } | sed 's/$/\r/' >"$tmp/key"
	if [[ -e /dev/keyway ]]; then
		expect_eq "$(ours pkey -in "$tmp/key" -pubout)" "$(keywayctl key public "$key")"
	else
		expect_failure 'cannot use the sealed key.*module is not loaded' ours pkey -in "$tmp/key"
	fi
}

a_sealed_key_makes_a_certificate_and_serves() {
	local key=selftests/fixtures/sealed-v1-$1.pem

	[[ -e /dev/keyway ]] || skip "needs a card"
	expect_offload 1 ours req -x509 -key "$key" -subj /CN=test -out "$tmp/certificate"
	serves "$key" "$tmp/certificate" "${@:2}"
}

cases=(
	list_describes_everything
	"dgst_signs_with_the_providers_loaded_as default keyway"
	"dgst_signs_with_the_providers_loaded_as keyway default"
	the_configuration_may_list_it_first
	"genpkey_and_req_make_a_certificate EC ec_paramgen_curve:P-256"
	genpkey_uses_a_group_from_a_file
	pkeyutl_decrypts
	"s_server_serves -async"
	"a_sealed_key_makes_a_certificate_and_serves rsa"
)
[[ ! -e /dev/keyway ]] || cases+=("speed_runs -async_jobs 4 ecdhx25519")
[[ -e /dev/keyway && $KEYWAY_TIER != full ]] || cases+=(
	it_exports_one_symbol
	a_bad_setting_is_named
	another_providers_digest_still_signs
	genpkey_makes_rsa_keys_on_the_cpu
	"s_server_serves -tls1_2"
	a_sealed_key_is_read_only_with_a_card
)
[[ $KEYWAY_TIER != full ]] || cases+=(
	"a_sealed_key_makes_a_certificate_and_serves p256 -async -tls1_2"
	"speed_runs -async_jobs 32 rsa2048"
	"speed_runs rsa2048 ecdsap256 ecdhp384"
)
run_cases "${cases[@]}"
