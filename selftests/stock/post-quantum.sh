#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian 13's nginx, at default settings, with a sealed ML-DSA key and a hybrid key exchange.

source "$(dirname "$0")/lib.sh"

handshake() {
	expect_status 0 "${WITHOUT_PROVIDER[@]}" openssl s_client -connect 127.0.0.1:4443 -brief \
		-CAfile "$tmp/site.crt" -verify_return_error </dev/null
	expect_match "$output" 'Signature type: mldsa65.*Verification: OK.*X25519MLKEM768'
}

# The signature, X25519's key and agreement, and the encapsulation.
nginx_does_all_four_operations_on_the_card() {
	keywayctl key generate --type ml-dsa-65 "$tmp/site.key" >/dev/null
	openssl req -x509 -key "$tmp/site.key" -subj /CN=localhost -out "$tmp/site.crt"
	echo "daemon off; master_process off; pid $tmp/pid; error_log stderr notice; events {}
		http { access_log off; server { listen 127.0.0.1:4443 ssl; return 200;
			ssl_certificate $tmp/site.crt; ssl_certificate_key $tmp/site.key; } }" >"$tmp/nginx.conf"
	mkdir -p /var/lib/nginx
	start 'getrlimit' nginx -e stderr -c "$tmp/nginx.conf"
	expect_card 4 handshake
}

run_cases nginx_does_all_four_operations_on_the_card nothing_has_crashed
