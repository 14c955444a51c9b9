#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: handshakes.sh host|13 SERVER...
# Every kind of handshake, on the host's OpenSSL or on Debian 13's, with the card's work counted.

source "$(dirname "$0")/lib.sh"

# ask_with_both COUNT VERSION EXCHANGE [CLIENT-CERTIFICATE]
ask_with_both() {
	expect_operations "$1" ask_with_openssl "${@:2}"
	expect_operations "$1" ask_with_gnutls "${@:2}"
}

# handshake_is_on_the_card SERVER CERTIFICATE VERSION EXCHANGE
handshake_is_on_the_card() {
	[[ $4 != DHE ]] || machine_allows_dhe || skip "the system has turned DHE off in TLS"
	[[ $3/$4 != 1.2/@(RSA|DHE) ]] || MORE_CIPHERS=$(old_ciphers)
	serve "$1" "$2" always
	ask_with_both "$(guest handshake_cost "$4")" "$3" "$4"
}

the_example_allows_only_forward_secrecy_and_aead() {
	serve "$1" rsa2048 always
	expect_failure 'alert handshake failure' request openssl s_client -brief -tls1_2 \
		-cipher 'kRSA:ECDHE+AES:!AESGCM' -connect "127.0.0.1:$port"
	expect_failure 'alert handshake failure' ask_with_openssl 1.2 RSA
}

# client_is_verified_on_the_card SERVER VERSION CLIENT-CERTIFICATE
client_is_verified_on_the_card() {
	local count=5

	serve "$1" rsa2048 always
	# Two more for the signatures of the CA and the client. Apache also verifies its own chain,
	# because the same CA has signed that.
	[[ $1 != apache ]] || count=6
	ask_with_both "$count" "$2" P-256 "$3"
}

forged_client_is_refused() {
	local forged=$tmp/forged

	openssl x509 -in "$PKI/p256.crt" -badsig -out "$forged"
	serve "$1" rsa2048 always
	expect_failure 'alert decrypt error|400 Bad Request' request openssl s_client -brief \
		-connect "127.0.0.1:$certified_port" -cert "$forged" -key "$PKI/p256.key"
}

# The client is in the guest, since the host's OpenSSL may be too old.
default_hybrid_group_is_on_the_card() {
	serve "$1" "$2" always
	expect_operations 4 guest ask_with_openssl 1.3 X25519MLKEM768
}

confined_workers_reach_the_card() {
	local worker workers root=/

	serve "$1" rsa2048 always
	expect_operations 3 ask_with_openssl 1.3 X25519
	[[ $1 != haproxy ]] || root=/var/lib/haproxy
	workers=$(guest server_workers)
	expect_match "$workers" '^[0-9]'
	for worker in $workers; do
		expect_match "$(guest cat "/proc/$worker/"{limits,status})" \
			'Max locked memory +0 .*CapEff:.0{16}'
		expect_eq "$(guest readlink "/proc/$worker/root")" "$root"
	done
	expect_eq "$(guest stat -c %U:%a /dev/keyway)" root:600 "who can open the node"
}

# With the manual's openssl.cnf as it stands, where the provider chooses.
default_settings_use_the_card() {
	local before

	serve "$1" rsa2048 auto
	before=$(guest operations pubkey)
	wait_until handshake_raises_count_to $((before + 9))
}

handshake_raises_count_to() {
	ask_with_openssl 1.3 X25519
	(($(guest operations pubkey) >= $1))
}

# sealed_key_serves SERVER CERTIFICATE
sealed_key_serves() {
	local key=/run/$2.sealed

	guest test -e "$key" || guest keywayctl key import "$PKI/$2.key" "$key" >/dev/null
	serve "$1" "$2" always "$key"
	ask_with_both 3 1.2 P-256
	ask_with_both 3 1.3 X25519
}

# kernel_tls_and_handshake_are_both_on_the_card VERSION
kernel_tls_and_handshake_are_both_on_the_card() {
	local records size

	serve nginx rsa2048 always
	guest modprobe tls
	defer guest write_to "$PARAMETERS/offload" auto
	guest write_to "$PARAMETERS/offload" always
	guest cp "$BASH" /var/www/html/file
	size=$(stat -Lc %s "$BASH")
	expect_operations 3 download "$1"
	((records > size / 16384)) || fail "the card did only $records records for $size bytes"
}

# download VERSION: sets $records to the bulk operations that it took.
download() {
	local before

	before=$(guest operations bulk)
	printf 'GET /file HTTP/1.0\r\n\r\n' | openssl s_client -quiet "-tls${1/./_}" -groups X25519 \
		-cipher ECDHE+AESGCM -connect "127.0.0.1:$port" >"$tmp/page" 2>/dev/null
	tail -c "$size" "$tmp/page" | cmp - "$BASH"
	records=$(($(guest operations bulk) - before))
}

# In an order that starts each server as seldom as possible.
add_cases() {
	local handshake="handshake_is_on_the_card $1"

	cases+=("$handshake rsa2048 1.2 "{RSA,DHE} "$handshake rsa2048 1.3 DHE"
		"$handshake rsa2048 "{1.2,1.3}" "{X25519,P-256}
		"the_example_allows_only_forward_secrecy_and_aead $1"
		"client_is_verified_on_the_card $1 "{1.2,1.3}" "{rsa2048,p256}
		"forged_client_is_refused $1" "confined_workers_reach_the_card $1")
	[[ $release != 13 ]] || cases+=("default_hybrid_group_is_on_the_card $1 rsa2048")
	cases+=("$handshake rsa-pss "{1.2,1.3}" "{X25519,P-256,DHE}
		"$handshake p256 1.2 P-256" "$handshake p256 1.3 "{X25519,P-256,DHE})
	[[ $release != 13 ]] || cases+=("default_hybrid_group_is_on_the_card $1 p256")
	cases+=("default_settings_use_the_card $1" "sealed_key_serves $1 rsa2048")
	[[ $KEYWAY_TIER != full ]] || cases+=("sealed_key_serves $1 p256"
		"$handshake p384 1.2 P-384" "$handshake p384 1.3 "{X25519,P-384}
		"$handshake rsa4096 "{"1.2 RSA","1.3 X25519"})
}

release=$1 options=(--master-key selftests/fixtures/master.key) cases=()
[[ $release == host ]] || options+=(--debian "$release")
for server in "${@:2}"; do
	add_cases "$server"
done
boot "${options[@]}"
# Once the module is loaded, every later connection would use it.
run_cases "${cases[@]}" "kernel_tls_and_handshake_are_both_on_the_card "{1.2,1.3} \
	nothing_has_crashed
