#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every type of key, from bundles and OpenSSH's files, and to the token and back. The cards are as
# for key.sh.

source "$(dirname "$0")/lib.sh"
source selftests/pkcs11/token.sh

readonly TYPES=(ed25519 x25519 ml-dsa-{44,65,87} ml-kem-{768,1024} aes aes-xts rsa-pss1024)

fingerprint() {
	keywayctl key show --json "$1" | jq -er 'select(.usable).public_key_sha256'
}

a_stored_key_is_resealed_and_stays_the_same_key() {
	local before

	cp "$FIXTURES"/sealed-v2-"$1".* "$tmp/key"
	before=$(keywayctl key show --json "$tmp/key" | jq -er .public_key_sha256)
	expect_offload 1 keywayctl key reseal "$tmp/key" >/dev/null
	expect_eq "$(fingerprint "$tmp/key")" "$before"
}

goes_to_the_token_and_back() {
	local token=(--label "$1" --pin-file "$PIN_FILE")

	make_token &>/dev/null
	keywayctl key generate --type "$1" "$tmp/key" >/dev/null
	keywayctl key to-token "${token[@]}" "$tmp/key" >/dev/null
	keywayctl key from-token "${token[@]}" "$tmp/copy" >/dev/null
	cmp "$tmp/key" "$tmp/copy"
}

the_token_refuses_what_would_confuse() {
	expect_error 1 'already has a key' keywayctl key to-token --label p256 --pin-file "$PIN_FILE" \
		<(keywayctl key generate --type p256 "$tmp/key" >/dev/null && cat "$tmp/key")
	expect_error 1 'no key of that name' keywayctl key from-token --id 77 --pin-file "$PIN_FILE" "$tmp/new"
	expect_error 1 'wrong PIN' keywayctl key from-token --label p256 --pin-file <(echo 87654321) "$tmp/new"
	[[ ! -e $tmp/new ]]
}

a_key_from_a_file_signs_on_the_token() {
	keywayctl key import "$PKI/p256.key" "$tmp/key" >/dev/null
	keywayctl key to-token --id 0a --pin-file "$PIN_FILE" "$tmp/key" >/dev/null
	expect_offload 1 expect_status 0 user_tool --sign --id 0a -m ECDSA-SHA256 -f openssl \
		-i README.md -o "$tmp/signature"
	openssl dgst -prverify "$PKI/p256.key" -signature "$tmp/signature" README.md >/dev/null
}

a_bundle_is_imported() {
	openssl pkcs12 -export -inkey "$PKI/p256.key" -in "$PKI/p256.crt" -passout "pass:$1" -out "$tmp/p12"
	[[ -z $1 ]] || expect_error 1 passphrase keywayctl key import --passphrase-fd 0 "$tmp/p12" "$tmp/key" <<<other
	keywayctl key import --passphrase-fd 0 "$tmp/p12" "$tmp/key" <<<"$1" >/dev/null
	openssl pkey -in "$PKI/p256.key" -pubout | cmp - <(keywayctl key public "$tmp/key")
}

# TYPE PASSPHRASE: the last 32 bytes of a public key are the same in either format.
an_openssh_key_is_imported() {
	ssh-keygen -q -a 1 -t "$1" -N "$2" -f "$tmp/id"
	sed -i 's/$/\r/' "$tmp/id"
	cp "$tmp/id" "$tmp/before"
	[[ -z $2 ]] || expect_error 1 passphrase keywayctl key import --passphrase-fd 0 "$tmp/id" "$tmp/key" <<<other
	keywayctl key import --passphrase-fd 0 "$tmp/id" "$tmp/key" <<<"$2" >/dev/null
	cmp <(cut -d' ' -f2 "$tmp/id.pub" | base64 -d | tail -c 32) \
		<(keywayctl key public "$tmp/key" | sed '1d;$d' | base64 -d | tail -c 32)
	cmp "$tmp/id" "$tmp/before"
}

run_cases "${TYPES[@]/#/a_stored_key_is_resealed_and_stays_the_same_key }" \
	"goes_to_the_token_and_back "{p256,ed25519,ml-kem-768,aes} \
	the_token_refuses_what_would_confuse a_key_from_a_file_signs_on_the_token \
	"a_bundle_is_imported "{"''",word} "an_openssh_key_is_imported "{"ed25519 ''","ed25519 'two words'","ecdsa word"}
