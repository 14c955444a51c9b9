#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every key command and output option of openssl, on ordinary keys, with and without the provider.
# The status and the output must be the same.

# shellcheck disable=SC2086 # each row is a list of words
source "$(dirname "$0")/../lib/test.sh"

# The long lists try only user space, and take the debug kernel hours.
[[ ${KEYWAY_KERNEL-} != debug ]] || KEYWAY_TIER=quick

readonly data=$PWD/build/selftests/provider/data example=$PWD/Documentation/examples/openssl.cnf
export OPENSSL_MODULES=$PWD/build/lib/ossl-modules

[[ ! -e /dev/keyway ]] || write_to /sys/class/keyway/keyway0/state online
[[ ! -e /dev/keyway ]] || write_to /sys/class/keyway/keyway1/state offline

plain() {
	OPENSSL_CONF=/dev/null openssl "$@"
}

ours() {
	OPENSSL_CONF=$example openssl "$@"
}

# alike FILTER ARGUMENT...: the command must succeed, and FILTER must make the same of its output.
alike() {
	local side

	for side in plain ours; do
		"$side" "${@:2}" >"$tmp/output" 2>"$tmp/errors" </dev/null ||
			fail "$side ${*:2}: $(<"$tmp/errors")"
		$1 <"$tmp/output" >"$tmp/$side" || fail "$1 refuses the output of $side ${*:2}"
	done
	cmp -s "$tmp/plain" "$tmp/ours" || fail "${*:2}: $(diff -a "$tmp/plain" "$tmp/ours")"
}

# refused ARGUMENT...
refused() {
	local side

	for side in plain ours; do
		expect_status 1 "$side" "$@" </dev/null
	done
}

# What is left of a new key once its random values are gone: labels, headings and named values.
form() {
	sed -E '/^ +[0-9a-f:]+$/d; /^[A-Za-z0-9+\/=]+$/d; s/^(DEK-Info: [^,]*),.*/\1/'
}

# Reads a new key back without the provider, and checks it. Its group must be the same to the byte.
new_key() {
	cat >"$tmp/key"
	grep -a -e '-----' -e '^Proc-Type' -e '^[a-zA-Z0-9 -]*:$' "$tmp/key" || echo DER
	plain pkey -in "$tmp/key" -passin pass:secret -check -text -noout >"$tmp/text" || return
	form <"$tmp/text"
	grep -q 'OID\|Field Type' "$tmp/text" || return 0
	sed -n '/^Field Type/,$p; /^pub:/{n; s/^ *0[23]:.*/compressed/p; s/^ *0[67]:.*/hybrid/p}' \
		"$tmp/text"
}

new_request() {
	plain req -verify -text -noout 2>&1 | form
}

decrypted() {
	plain pkey -passin pass:secret
}

ecparam_writes() {
	local options

	for options in '' -text '-outform DER' '-param_enc explicit' '-param_enc explicit -no_seed' \
		'-param_enc explicit -no_seed -text' '-param_enc explicit -conv_form '{compressed,hybrid} \
		'-check -noout' '-check_named -noout'; do
		alike cat ecparam -name "$1" $options
	done
	plain ecparam -name "$1" -param_enc explicit -out "$tmp/group"
	for options in -text -no_seed '-param_enc named_curve' -check; do
		alike cat ecparam -in "$tmp/group" $options
	done
	alike cat pkeyparam -in "$tmp/group" -text -check
	alike new_key genpkey -paramfile "$tmp/group"
}

ecparam_makes_keys() {
	local options

	for options in '' -noout '-noout -outform DER' '-conv_form '{compressed,hybrid} \
		'-param_enc explicit' '-param_enc explicit -no_seed'; do
		alike new_key ecparam -name "$1" -genkey $options
	done
}

genpkey_makes() {
	local options

	for options in '' -text '-outform DER' '-aes128 -pass pass:secret'; do
		alike new_key genpkey -quiet -algorithm "$@" $options
	done
}

groups_are_written() {
	local options

	for options in 'EC -pkeyopt group:'{P-256,SM2,'P-384 -pkeyopt encoding:explicit'} \
		'DH -pkeyopt group:'{ffdhe2048,modp_1536} 'DH -pkeyopt dh_rfc5114:2'; do
		alike cat genpkey -genparam -text -algorithm $options
	done
	for options in '' -text -check '-outform DER'; do
		alike cat dhparam -in "$data/group.pem" $options
	done
	alike cat pkeyparam -in "$data/group.pem" -text -check
	alike new_key genpkey -paramfile "$data/group.pem"
	alike form dhparam -text -dsaparam 1024
}

genrsa_makes() {
	local options

	for options in '' -traditional -3 '-aes256 -passout pass:secret'{,' -traditional'}; do
		alike new_key genrsa $options 1024
	done
}

req_makes_a_key_and_signs() {
	alike new_request req -new -subj /CN=test -noenc -keyout "$tmp/key" -newkey "$@"
}

a_key_on_the_sm2_curve_is_written() {
	alike new_key genpkey -algorithm EC -pkeyopt group:SM2
}

pkey_writes() {
	local key=$data/$1.pem options

	for options in '' -text -text_pub -pubout '-outform DER'{,' -pubout'} -check -pubcheck; do
		alike cat pkey -in "$key" $options
	done
	alike decrypted pkey -in "$key" -aes256 -passout pass:secret
	alike cat pkcs8 -in "$key" -topk8 -nocrypt -outform DER
	alike decrypted pkcs8 -in "$key" -topk8 -passout pass:secret
	alike cat storeutl -text "$key"
}

rsa_writes() {
	local options

	for options in '' -traditional -text -modulus -check -pubout -RSAPublicKey_out \
		'-outform '{DER,MSBLOB}{,' -pubout'} '-outform PVK -pvk-none'; do
		[[ $options != *PVK* ]] || options+=' -passout pass:secret'
		alike cat rsa -in "$data/rsa2048.pem" $options
	done
	alike cat pkey -in "$data/rsa2048.pem" -traditional
}

ec_writes() {
	local options

	for options in '' -text -check -pubout -param_out -no_public '-outform DER' \
		'-conv_form '{compressed,hybrid} '-param_enc explicit'; do
		alike cat ec -in "$data/$1.pem" $options
	done
	for options in -traditional '-ec_conv_form compressed' '-ec_param_enc explicit'; do
		alike cat pkey -in "$data/$1.pem" $options
	done
}

rsa_signs_and_decrypts() {
	local key=$data/rsa2048.pem options

	for options in -{md5,sha1,sha256,sha512-256,sha3-384} '-sigopt rsa_padding_mode:x931' \
		'-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:0'; do
		alike cat dgst -sign "$key" $options "$example"
	done
	echo text >"$tmp/text"
	alike cat rsautl -sign -inkey "$key" -in "$tmp/text"
	cp "$tmp/ours" "$tmp/signature"
	alike cat pkeyutl -verifyrecover -inkey "$key" -in "$tmp/signature"
	for options in pkcs1 oaep 'oaep -pkeyopt rsa_oaep_'{md:sha3-256,label:0102}; do
		ours pkeyutl -encrypt -inkey "$key" -in "$tmp/text" -out "$tmp/ciphertext" \
			-pkeyopt rsa_padding_mode:$options
		alike cat pkeyutl -decrypt -inkey "$key" -in "$tmp/ciphertext" \
			-pkeyopt rsa_padding_mode:$options
	done
	alike cat req -new -subj /CN=test -key "$key"
	alike cat x509 -x509toreq -in "$data/rsa2048.crt" -key "$key"
	alike cat spkac -key "$key" -digest sha256
}

pkeyutl_derives() {
	plain pkey -in "$data/$1.pem" -pubout -out "$tmp/peer"
	alike cat pkeyutl -derive -inkey "$data/$1.pem" -peerkey "$tmp/peer" "${@:2}"
}

mail_is_signed_and_read() {
	local key=$data/$1.pem certificate=$data/$1.crt

	ours cms -encrypt -aes256 -in "$example" -out "$tmp/mail" "$certificate"
	alike cat cms -decrypt -in "$tmp/mail" -inkey "$key" -recip "$certificate"
	ours cms -sign -in "$example" -out "$tmp/mail" -inkey "$key" -signer "$certificate"
	alike cat cms -verify -in "$tmp/mail" -CAfile "$certificate"
	alike cat smime -verify -in "$tmp/mail" -CAfile "$certificate"
	alike cat verify -check_ss_sig -CAfile "$certificate" "$certificate"
	ours pkcs12 -export -inkey "$key" -in "$certificate" -passout pass:secret -out "$tmp/bundle"
	alike cat pkcs12 -in "$tmp/bundle" -passin pass:secret -noenc
}

bad_requests_are_refused() {
	refused genpkey -algorithm EC -pkeyopt group:unknown
	refused genpkey -algorithm EC
	refused genpkey -algorithm RSA -pkeyopt bits:100
	refused genpkey -algorithm DH -pkeyopt group:ffdhe2048 -pkeyopt priv_len:5000
	refused pkey -in "$data/X25519.pem" -traditional
	refused rsa -in "$data/P-256.pem"
	refused pkeyutl -sign -inkey "$data/rsa2048.pem" -pkeyopt digest:sha256 -in /dev/null
}

# A guest takes most of a second to start openssl, so it runs them all only in the full tier.
cases=("pkeyutl_derives P-256 -pkeyopt kdf-type:X963KDF -pkeyopt kdf-digest:sha256 -pkeyopt kdf-outlen:70"
	a_key_on_the_sm2_curve_is_written)
[[ -e /dev/keyway && $KEYWAY_TIER != full ]] || cases+=(
	"ecparam_"{writes,makes_keys}" "{prime256v1,SM2}
	"genpkey_makes "{'RSA'{,-PSS}' -pkeyopt bits:1024',X25519,'DH -pkeyopt group:ffdhe2048'}
	"genpkey_makes RSA-PSS -pkeyopt bits:1024 -pkeyopt rsa_pss_keygen_md:sha384"
	"genpkey_makes EC -pkeyopt group:"{P-256,SM2,'P-384 -pkeyopt encoding:explicit'}
	"genpkey_makes EC -pkeyopt group:P-521 -pkeyopt point-format:compressed"
	groups_are_written
	genrsa_makes
	"req_makes_a_key_and_signs "{rsa:1024,sm2,'rsa-pss -pkeyopt bits:1024','ec -pkeyopt group:P-256'}
	"pkey_writes "{rsa1025,P-256,X25519}
	rsa_writes
	"ec_writes P-256"
	rsa_signs_and_decrypts
	"pkeyutl_derives "{P-384,brainpoolP256r1,X25519,ffdhe2048}
	"mail_is_signed_and_read "{rsa2048,P-256}
	bad_requests_are_refused
)
[[ -e /dev/keyway || $KEYWAY_TIER != full ]] || cases+=(
	"ecparam_"{writes,makes_keys}" "{secp521r1,secp256k1,sect283k1,brainpoolP256r1}
	"pkey_writes "{three-primes,strict-pss,P-521,brainpoolP256r1,ffdhe2048}
)
run_cases "${cases[@]}"
