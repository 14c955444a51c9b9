#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Ed25519, X25519, ML-DSA, ML-KEM and RSA-PSS through the openssl command, ordinary and sealed. What
# the provider makes, OpenSSL alone must accept.

source "$(dirname "$0")/../lib/test.sh"

readonly data=$PWD/build/selftests/provider/data TEXT=$PWD/README.md
export OPENSSL_MODULES=$PWD/build/lib/ossl-modules
unset OPENSSL_CONF
write_to /sys/class/keyway/keyway0/state online
write_to /sys/class/keyway/keyway1/state offline
[[ $(openssl version) != 'OpenSSL 3.'[0-4].* ]] || old_openssl=yes

ours() {
	OPENSSL_CONF=$data/always.cnf openssl "$@"
}

needs_new_openssl() {
	[[ -z ${old_openssl-} ]] || skip "needs OpenSSL 3.5"
}

# make_key ALGORITHM sealed|ordinary [IMPORT-OPTION...]: leaves the files clear, public and key.
make_key() {
	[[ $1 != ML-* ]] || needs_new_openssl
	cd "$tmp"
	if [[ $1 == RSA ]]; then
		cp "$data/rsa2048.pem" clear
	else
		openssl genpkey -quiet -algorithm "$1" -out clear
	fi
	openssl pkey -in clear -pubout -out public
	if [[ $2 == sealed ]]; then
		keywayctl key import "${@:3}" clear key >/dev/null
		keywayctl key public key | cmp public -
	else
		cp clear key
	fi
}

# ALGORITHM sealed|ordinary [OPTION...]
signs_and_verifies() {
	local message=$TEXT

	make_key "$1" "$2"
	if [[ $1 == ML-* ]]; then
		message=long
		head -c 200000 /dev/urandom >long
	fi
	expect_offload 1 ours pkeyutl -sign -rawin -inkey key -in "$message" -out signature "${@:3}"
	openssl pkeyutl -verify -rawin -pubin -inkey public -in "$message" -sigfile signature "${@:3}" >/dev/null
	expect_offload 1 ours pkeyutl -verify -rawin -inkey key -in "$message" -sigfile signature "${@:3}" >/dev/null
	expect_failure Failure ours pkeyutl -verify -rawin -inkey key -in public -sigfile signature "${@:3}"
}

a_sealed_key_makes_a_certificate_and_stays_sealed() {
	make_key "$1" sealed
	expect_offload 1 ours req -x509 -key key -subj /CN=test -out certificate
	openssl verify -check_ss_sig -CAfile certificate certificate >/dev/null
	ours x509 -in certificate -pubkey -noout | cmp public -
	ours pkey -in key -outform DER | ours pkey -inform DER | cmp key -
	expect_match "$(ours pkey -in key -noout -text)" 'master key'
}

sealed_x25519_agrees() {
	make_key X25519 sealed
	openssl genpkey -algorithm X25519 -out peer
	openssl pkey -in peer -pubout -out peer.pub
	expect_offload 1 ours pkeyutl -derive -inkey key -peerkey peer.pub -out secret
	openssl pkeyutl -derive -inkey peer -peerkey public | cmp secret -
}

carries_a_secret() {
	make_key "$@"
	openssl pkeyutl -encap -pubin -inkey public -out ciphertext -secret sent
	expect_offload 1 ours pkeyutl -decap -inkey key -in ciphertext -secret received
	cmp sent received
	expect_offload 1 ours pkeyutl -encap -inkey key -out ciphertext -secret sent
	openssl pkeyutl -decap -inkey clear -in ciphertext -secret received
	cmp sent received
}

a_sealed_rsa_key_signs_with() {
	make_key RSA sealed
	expect_offload 1 ours dgst -sign key -out signature "$@" "$TEXT"
	openssl dgst -verify public -signature signature "$@" "$TEXT" >/dev/null
}

a_sealed_rsa_key_reads_mail() {
	make_key RSA sealed --use decrypt
	openssl req -x509 -key clear -subj /CN=test -out certificate
	openssl cms -encrypt -binary -aes128 -in "$TEXT" -out mail certificate
	expect_offload 1 ours cms -decrypt -binary -inkey key -recip certificate -in mail -out text
	cmp "$TEXT" text
}

bad_padding_gives_openssls_made_up_message() {
	needs_new_openssl
	make_key RSA sealed --use decrypt
	{ printf '\1' && head -c 255 /dev/urandom; } >bad
	expect_offload 1 ours pkeyutl -decrypt -inkey key -in bad -out text
	openssl pkeyutl -decrypt -inkey clear -in bad | cmp text -
}

# ALGORITHM GROUP OPERATIONS: the server's key is sealed.
a_handshake_runs_on_the_card() {
	[[ $2 != *MLKEM* ]] || needs_new_openssl
	make_key "$1" sealed
	openssl req -x509 -key clear -subj /CN=localhost -out certificate
	OPENSSL_CONF=$data/always.cnf openssl s_server -accept 127.0.0.1:4433 -naccept 1 -www \
		-key key -cert certificate &>log &
	defer kill $! 2>/dev/null
	wait_until grep -q ACCEPT log
	expect_offload "$3" expect_status 0 openssl s_client -connect 127.0.0.1:4433 -groups "$2" \
		-CAfile certificate -verify_return_error -ign_eof <<<$'GET / HTTP/1.0\r\n\r'
	expect_match "$output" 'HTTP/1.0 200'
}

run_cases "signs_and_verifies "{ED25519,ML-DSA-44}" "{sealed,ordinary} \
	"signs_and_verifies ML-DSA-87 sealed -pkeyopt context-string:ctx" \
	"a_sealed_key_makes_a_certificate_and_stays_sealed "{ED25519,ML-DSA-65,RSA-PSS} \
	sealed_x25519_agrees "carries_a_secret "{"ML-KEM-768 ordinary","ML-KEM-1024 sealed"} \
	"a_sealed_rsa_key_signs_with "{-sha512-256,"-sha3-384 -sigopt rsa_padding_mode:pss"} \
	a_sealed_rsa_key_reads_mail bad_padding_gives_openssls_made_up_message \
	"a_handshake_runs_on_the_card "{"ED25519 X25519 3","RSA-PSS X25519 3","ML-DSA-65 X25519MLKEM768 4"}
