# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One request from OpenSSL's or GnuTLS's own client, with no provider of ours. Each fails unless it
# trusts the server, gets the page, and finds that the handshake was of the kind asked for:
#
#   ask_with_openssl|ask_with_gnutls 1.2|1.3 EXCHANGE [CLIENT-CERTIFICATE]
#
# An EXCHANGE is X25519, P-256, P-384, DHE, RSA or, for OpenSSL 3.5's default, X25519MLKEM768.
# No other group is offered, since the system's policy may have a server prefer it. So in TLS 1.2,
# a server with an ECDSA certificate must be asked for that curve.

# Only the machine's own settings apply.
unset OPENSSL_CONF

# Some machines are set to do no finite-field Diffie-Hellman in TLS.
machine_allows_dhe() {
	[[ :$(openssl ciphers) == *:DHE-* ]]
}

# The key exchanges that the manual's configurations leave out, as far as the machine allows them
old_ciphers() {
	echo "kRSA+AES$(! machine_allows_dhe || echo :DHE+AESGCM)"
}

# request CLIENT-COMMAND...: sets $output. Its input stays open, or it might not wait for the page.
request() {
	local input

	exec {input}<> <(:)
	printf 'GET / HTTP/1.0\r\nHost: localhost\r\n\r\n' >&"$input"
	output=$(timeout $((120 * ${KEYWAY_SLOWDOWN:-1})) "$@" <&"$input" 2>&1) || fail "$1 failed: $output"
	exec {input}>&-
	expect_match "$output" 'HTTP/1\.. 200 .*It works\.'
}

ask_with_openssl() {
	local options=("-tls${1/./_}") to=$port shown output

	case $1/$2 in
	*/X25519) options+=(-groups X25519) shown='Temp Key: X25519,' ;;
	*/P-256) options+=(-groups P-256) shown='Temp Key: ECDH, prime256v1' ;;
	*/P-384) options+=(-groups P-384) shown='Temp Key: ECDH, secp384r1' ;;
	1.2/DHE) options+=(-cipher DHE) shown='Temp Key: DH, 2048' ;;
	1.3/DHE) options+=(-groups ffdhe2048) shown='Temp Key: DH, 2048|group: ffdhe2048' ;;
	1.2/RSA) options+=(-cipher kRSA+AESGCM) shown='Ciphersuite: AES' ;;
	1.3/X25519MLKEM768) shown='group: X25519MLKEM768' ;;
	*) fail "TLS $1 has no key exchange '$2'" ;;
	esac
	[[ $1/$2 != 1.2/[XP]* ]] || options+=(-cipher ECDHE)
	[[ -z ${3:-} ]] || options+=(-cert "$PKI/$3.crt" -key "$PKI/$3.key") to=$certified_port
	request openssl s_client -brief -connect "127.0.0.1:$to" -CAfile "$PKI/ca.crt" \
		-verify_hostname localhost -verify_return_error "${options[@]}"
	expect_match "$output" "version: TLSv$1.*($shown)"
}

ask_with_gnutls() {
	local priority=NORMAL:-VERS-ALL:+VERS-TLS$1:-KX-ALL:-GROUP-ALL options=() to=$port shown output
	local ecdhe=+ECDHE-RSA:+ECDHE-ECDSA

	case $2 in
	X25519) priority+=:$ecdhe:+GROUP-X25519 shown=ECDHE-X25519 ;;
	P-*) priority+=:$ecdhe:+GROUP-SECP${2#P-}R1 shown=ECDHE-SECP${2#P-}R1 ;;
	DHE) priority+=:+DHE-RSA:+GROUP-FFDHE2048 shown='DHE-(FFDHE|CUSTOM)2048' ;;
	RSA) priority+=:+RSA shown=RSA ;;
	*) fail "GnuTLS has no key exchange '$2'" ;;
	esac
	[[ -z ${3:-} ]] ||
		options=(--x509certfile "$PKI/$3.crt" --x509keyfile "$PKI/$3.key") to=$certified_port
	request gnutls-cli --priority "$priority" --x509cafile "$PKI/ca.crt" --sni-hostname localhost \
		--verify-hostname localhost "${options[@]}" --port "$to" 127.0.0.1
	expect_match "$output" "Description: \\(TLS$1-X.509\\)-\\($shown\\)"
}
