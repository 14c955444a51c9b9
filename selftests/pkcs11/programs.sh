#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Unmodified programs of OpenSC, GnuTLS, p11-kit, OpenSSH and NSS, all on one token.

source "$(dirname "$0")/../lib/test.sh"
source "$(dirname "$0")/token.sh"

readonly PKI=build/selftests/servers
export GNUTLS_PIN=$PIN

# Gives the token an RSA and an EC pair, with their public keys in $WORK/{rsa,ec}.pem.
need_keys() {
	[[ ! -e $WORK/ec.pem ]] || return 0
	make_token
	user_tool --keypairgen --key-type rsa:2048 --id 01 --label rsa >/dev/null
	p11tool --provider "$MODULE" --export 'pkcs11:token=web;object=rsa;type=public' >"$WORK/rsa.pem"
	p11tool --provider "$MODULE" --login --generate-privkey ecdsa --curve secp256r1 --id 02 \
		--label ec --outfile "$WORK/ec.pem" pkcs11:token=web >/dev/null
}

pkcs11_tool_passes_its_own_test() {
	need_keys
	expect_offload 10 expect_status 0 user_tool --test
	expect_match "$output" 'RSA-PKCS: OK.*Verify.*RSA-PKCS: OK.*Decryption.*RSA-PKCS: OK.*No errors'
}

pkcs11_tool_signs_what_openssl_verifies() {
	local tool=(user_tool --sign --input-file README.md --output-file "$tmp/signature")
	local verify=(-sha256 -signature "$tmp/signature" README.md)

	need_keys
	expect_offload 1 expect_status 0 "${tool[@]}" --id 01 --mechanism SHA256-RSA-PKCS-PSS
	openssl dgst -verify "$WORK/rsa.pem" -sigopt rsa_padding_mode:pss "${verify[@]}"
	expect_offload 1 expect_status 0 "${tool[@]}" --id 02 --mechanism ECDSA-SHA256 \
		--signature-format openssl
	openssl dgst -verify "$WORK/ec.pem" "${verify[@]}"
}

# The module is installed as the manual says, in this guest's own layer over the host's files.
p11_kit_finds_the_module_and_p11tool_uses_it() {
	need_keys
	mount -t tmpfs modules /usr/share/p11-kit/modules
	defer umount /usr/share/p11-kit/modules
	cp libuser/pkcs11/keyway.module /usr/share/p11-kit/modules
	ln -sf "$MODULE" /usr/lib/x86_64-linux-gnu/pkcs11
	expect_status 0 p11-kit list-modules
	expect_match "$output" 'keyway-pkcs11\.so.*token: web.*token-initialized'
	expect_p11tool_signs rsa
}

# expect_p11tool_signs LABEL [OPTION...]
expect_p11tool_signs() {
	expect_offload 1 expect_status 0 p11tool "${@:2}" --login --test-sign \
		"pkcs11:token=web;object=$1"
	expect_match "$output" 'against public key in the token\.\.\. ok'
}

p11tool_sees_that_keys_are_sealed_and_signs_with_its_own() {
	need_keys
	expect_status 0 p11tool --provider "$MODULE" --login --list-privkeys pkcs11:token=web
	expect_match "$output" 'Private key \(RSA-2048\)[^O]*CKA_NEVER_EXTRACTABLE; CKA_SENSITIVE'
	expect_p11tool_signs ec --provider "$MODULE"
}

ssh_keygen_lists_the_public_keys() {
	local name key

	need_keys
	expect_status 0 ssh-keygen -D "$MODULE"
	for name in rsa ec; do
		key=$(ssh-keygen -i -m PKCS8 -f "$WORK/$name.pem")
		[[ $output == *"$key"* ]] || fail "'$key' is not in: $output"
	done
}

# as_nobody COMMAND...: in the card's group, with a copy of the module that it can reach.
as_nobody() {
	setpriv --reuid nobody --regid "$(stat -c %g /dev/keyway)" --clear-groups "$@"
}

publish_module() {
	mkdir -p /run/published
	cp build/lib/libkeyway.so.1 "$MODULE" /run/published
}

another_users_p11_kit_programs_print_no_error() {
	need_keys
	publish_module
	mount -t tmpfs modules /usr/share/p11-kit/modules
	defer umount /usr/share/p11-kit/modules
	echo 'module: /run/published/keyway-pkcs11.so' >/usr/share/p11-kit/modules/keyway.module
	as_nobody p11-kit list-modules >"$tmp/modules" 2>"$tmp/errors"
	as_nobody p11tool --list-tokens >"$tmp/tokens" 2>>"$tmp/errors"
	expect_match "$(<"$tmp/modules")" 'Keyway PKCS#11 module'
	expect_eq "$(cat "$tmp/tokens" "$tmp/errors")" ''
}

openssh_signs_with_a_token_that_it_may_only_read() {
	local copy=/run/published/token

	need_keys
	publish_module
	install -D -m 644 "$KEYWAY_TOKEN_DIR/token" "$copy/token"
	ssh-keygen -i -m PKCS8 -f "$WORK/rsa.pem" >"$copy/rsa.pub"
	printf '#!/bin/sh\necho %s\n' "$PIN" | install /dev/stdin "$copy/ask"
	chmod g+rw /dev/keyway
	expect_offload 1 expect_status 0 as_nobody env KEYWAY_TOKEN_DIR="$copy" \
		SSH_ASKPASS="$copy/ask" SSH_ASKPASS_REQUIRE=force ssh-agent -P '/run/published/*' \
		sh -c "ssh-add -s /run/published/keyway-pkcs11.so && ssh-add -T $copy/rsa.pub"
}

the_manuals_recipe_makes_a_key_that_only_signs() {
	local recipe

	make_token
	read -ra recipe < <(grep -o -e '--keypairgen .*' Documentation/pkcs11.rst)
	expect_offload 1 expect_status 0 user_tool "${recipe[@]}" --id 04
	defer user_tool --delete-object --type pubkey --id 04
	defer user_tool --delete-object --type privkey --id 04
	expect_match "$output" 'Private Key Object.*Usage: +sign[[:space:]]+Access'
}

# Its template names no use, so the key is sealed to sign alone.
pkcs11_tool_signs_with_a_key_that_it_imported() {
	need_keys
	openssl pkey -in "$PKI/rsa2048.key" -outform DER -out "$tmp/key.der"
	expect_status 0 user_tool --write-object "$tmp/key.der" --type privkey --id 03
	defer user_tool --delete-object --type privkey --id 03
	expect_match "$output" 'Usage: +sign[[:space:]]+Access'
	expect_offload 1 expect_status 0 user_tool --sign --id 03 --mechanism SHA256-RSA-PKCS-PSS \
		--input-file README.md --output-file "$tmp/signature"
	openssl dgst -prverify "$PKI/rsa2048.key" -sigopt rsa_padding_mode:pss -sha256 \
		-signature "$tmp/signature" README.md
}

selfserv_does_not_start_with_a_key_that_cannot_work() {
	make_certificate www-idle -k ec -q nistp256
	defer keywayctl online 0
	keywayctl offline 0 >/dev/null
	timeout 60 selfserv -d "$NSS_DB" -f "$PIN_FILE" -p 443 -e web:www-idle &>"$tmp/log" ||
		echo "status $?" >>"$tmp/log"
	expect_match "$(<"$tmp/log")" 'no card in service has .*the token needs.*status [0-9]{1,2}$'
}

# expect_page CA-FILE VERSION SIGNATURE [S_CLIENT-OPTION...]: the card must have done the signing.
expect_page() {
	expect_offload 1 expect_status 0 openssl s_client -brief -ign_eof -connect 127.0.0.1:443 \
		-CAfile "$1" -verify_hostname localhost -verify_return_error "-tls${2/./_}" "${@:4}" \
		<<<$'GET / HTTP/1.0\r\n\r'
	# OpenSSL 3.5 names a signature as TLS does: rsa_pss_rsae_sha256 for RSA-PSS.
	expect_match "${output^^}" "VERSION: TLSV$2.*${3^^}.*VERIFICATION: OK.*HTTP/1\\.0 200 OK"
}

selfserv_serves_from_keys_that_certutil_made_on_the_token() {
	local version

	expect_offload 2 make_certificate www-rsa -k rsa -g 2048
	expect_offload 2 make_certificate www-ec -k ec -q nistp256
	defer stop_selfserv
	start_selfserv -n web:www-rsa -e web:www-ec
	for version in 1.2 1.3; do
		expect_page "$WORK/www-rsa.crt" "$version" RSA.PSS -sigalgs rsa_pss_rsae_sha256
		expect_page "$WORK/www-ec.crt" "$version" ECDSA -sigalgs ECDSA+SHA256
	done
	[[ ${KEYWAY_TIER:-} == full ]] || return 0

	expect_status 0 certutil -K -d "$NSS_DB" -h web -f "$PIN_FILE"
	expect_match "$output" 'rsa +[0-9a-f]+ +web:www-rsa'
	expect_match "$output" 'ec +[0-9a-f]+ +web:www-ec'
	expect_page "$WORK/www-rsa.crt" 1.2 'type: RSA' -sigalgs RSA+SHA384
	expect_page "$WORK/www-rsa.crt" 1.2 'Ciphersuite: AES' -cipher kRSA+AESGCM
}

# selfserv_serves_from_a_key_that_pk12util_imported NAME SIGNATURE
selfserv_serves_from_a_key_that_pk12util_imported() {
	make_nss_database
	openssl pkcs12 -export -in "$PKI/$1.crt" -inkey "$PKI/$1.key" -name "$1" -passout pass:p12 \
		-out "$tmp/www.p12"
	expect_offload 1 expect_status 0 pk12util -d "$NSS_DB" -h web -k "$PIN_FILE" -W p12 \
		-i "$tmp/www.p12"
	defer certutil -F -d "$NSS_DB" -h web -f "$PIN_FILE" -n "web:$1"
	defer stop_selfserv
	start_selfserv -n "web:$1"
	expect_page "$PKI/ca.crt" 1.3 "$2"
}

cases=(pkcs11_tool_passes_its_own_test p11_kit_finds_the_module_and_p11tool_uses_it
	another_users_p11_kit_programs_print_no_error openssh_signs_with_a_token_that_it_may_only_read
	ssh_keygen_lists_the_public_keys selfserv_serves_from_keys_that_certutil_made_on_the_token
	the_manuals_recipe_makes_a_key_that_only_signs)
[[ ${KEYWAY_TIER:-} != full ]] || cases+=(pkcs11_tool_signs_what_openssl_verifies
	p11tool_sees_that_keys_are_sealed_and_signs_with_its_own
	pkcs11_tool_signs_with_a_key_that_it_imported
	selfserv_does_not_start_with_a_key_that_cannot_work
	"selfserv_serves_from_a_key_that_pk12util_imported "{"rsa2048 RSA.PSS","p384 ECDSA"})
run_cases "${cases[@]}"
