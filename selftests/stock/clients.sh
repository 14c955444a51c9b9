#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# curl and Python, as clients with a certificate, and Python's cryptography package.

source "$(dirname "$0")/lib.sh"

readonly URL=https://localhost:4433/

start_peer() {
	start ACCEPT "${WITHOUT_PROVIDER[@]}" openssl s_server -www -accept 127.0.0.1:4433 \
		-cert "$PKI/p384.crt" -key "$PKI/p384.key" -CAfile "$PKI/ca.crt" -Verify 1 \
		-verify_return_error
}

# with_curl VERSION PREFIX...
with_curl() {
	expect_status 0 "${@:2}" curl -q -sS --noproxy '*' --tls-max "$1" --cacert "$STOCK/ca.crt" \
		--cert "$certificate" --key "$key" "$URL"
	expect_match "$output" "Protocol *: TLSv$1.*Client certificate"
}

with_python() {
	expect_status 0 "${@:2}" /usr/bin/python3 -I - "$1" "$STOCK/ca.crt" "$certificate" "$key" <<-'EOF'
		import socket, ssl, sys
		version, ca, certificate, key = sys.argv[1:]
		context = ssl.create_default_context(cafile=ca)
		context.maximum_version = ssl.TLSVersion["TLSv" + version.replace(".", "_")]
		context.load_cert_chain(certificate, key)
		peer = socket.create_connection(("127.0.0.1", 4433))
		peer = context.wrap_socket(peer, server_hostname="localhost")
		peer.sendall(b"GET / HTTP/1.0\r\n\r\n")
		print(peer.makefile().read())
	EOF
	expect_match "$output" "Protocol *: TLSv$1.*Client certificate"
}

# curl|python KEY
a_client_proves_its_key() {
	start_peer
	take "$2"
	expect_card 2 "with_$1" 1.2 "${MEMBER[@]}"
	expect_card 2 "with_$1" 1.3 "${MEMBER[@]}"
}

a_client_without_the_device_works() {
	start_peer
	take rsa2048
	"with_$1" 1.3 "${OUTSIDER[@]}"
}

# sign_with_cryptography [OPTION]: of the loader, to be turned on
sign_with_cryptography() {
	/usr/bin/python3 -I - "$key" "$tmp/signature" "$@" <<-'EOF'
		import sys
		from cryptography.hazmat.primitives import hashes, serialization
		from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
		options = dict.fromkeys(sys.argv[3:], True)
		key = serialization.load_pem_private_key(open(sys.argv[1], "rb").read(), None, **options)
		is_rsa = isinstance(key, rsa.RSAPrivateKey)
		how = (padding.PKCS1v15(), hashes.SHA256()) if is_rsa else (ec.ECDSA(hashes.SHA256()),)
		signature = key.sign(b"text", *how)
		key.public_key().verify(signature, b"text", *how)
		open(sys.argv[2], "wb").write(signature)
	EOF
}

cryptography_signs() {
	take "$1"
	expect_card_for "$1" sign_with_cryptography "${@:2}"
	printf text | "${WITHOUT_PROVIDER[@]}" openssl sha256 -prverify "$PKI/${1#sealed-}.key" \
		-signature "$tmp/signature" >/dev/null
}

# Its check of an RSA key multiplies the primes.
cryptography_refuses_a_sealed_rsa_key() {
	take sealed-rsa2048
	expect_status 1 sign_with_cryptography
	expect_match "$output" 'ValueError: .*Invalid private key'
}

cryptography_signs_with_it_unchecked() {
	! has_legacy_programs || skip "this version cannot be told to leave out its check"
	cryptography_signs sealed-rsa2048 unsafe_skip_rsa_key_validation
}

run_cases "${KEYS[@]/#/a_client_proves_its_key curl }" "${KEYS[@]/#/a_client_proves_its_key python }" \
	"a_client_without_the_device_works "{curl,python} \
	"cryptography_signs "{rsa2048,p256,sealed-p256} cryptography_refuses_a_sealed_rsa_key \
	cryptography_signs_with_it_unchecked nothing_has_crashed
