#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock kcapi-enc, cryptsetup, keyctl and modprobe, checked against OpenSSL.

source "$(dirname "$0")/lib.sh"

readonly KEYS=build/selftests/apps IV=000102030405060708090a0b0c0d0e0f

# These programs make the kernel load modules, whose signatures count as public-key work.
expect_card_if_af_alg_allows() {
	if af_alg_allows_cards; then
		expect_growth ../bulk/operations 1 '' "$@"
	else
		expect_growth ../bulk/operations 0 0 "$@"
	fi
}

# kcapi CIPHER -e|-d INPUT OUTPUT
kcapi() {
	kcapi-enc --quiet --nounpad --cipher "$1" "$2" --iv "$IV" --keyfd 3 \
		--infile "$tmp/$3" --outfile "$tmp/$4" 3<"$tmp/key"
}

kcapi_enc_agrees_with_openssl() {
	use_card ordinary
	random_file "$tmp/key" 32
	random_file "$tmp/plain" 40960
	openssl enc "-aes-256-$1" -nopad -K "$(basenc -w 0 --base16 "$tmp/key")" -iv "$IV" \
		-in "$tmp/plain" -out "$tmp/expected"
	expect_card_if_af_alg_allows kcapi "$1(aes)" -e plain encrypted
	cmp "$tmp/encrypted" "$tmp/expected"
	expect_card_if_af_alg_allows kcapi "$1(aes)" -d expected decrypted
	cmp "$tmp/decrypted" "$tmp/plain"
}

kcapi_enc_gets_our_driver_by_name_or_an_error() {
	use_card ordinary
	random_file "$tmp/key" 64
	random_file "$tmp/plain" 4096
	if af_alg_allows_cards; then
		expect_only_card 1 kcapi xts-aes-keyway -e plain encrypted
		keywayctl offline all >/dev/null
		kcapi 'xts(aes)' -d encrypted decrypted
		cmp "$tmp/decrypted" "$tmp/plain"
	else
		expect_status $((256 - 2)) kcapi xts-aes-keyway -e plain encrypted # -ENOENT
	fi
}

cryptsetup_benchmark_runs_at_default_settings() {
	use_card ordinary auto
	skip_if_debugging_outweighs xts_single 65536
	expect_card_if_af_alg_allows expect_status 0 cryptsetup benchmark -c aes-xts -s 512
	expect_match "$output" 'aes-xts +512b +[0-9.]+ MiB/s +[0-9.]+ MiB/s'
}

keyctl_signs_and_verifies_like_openssl() {
	local key pem=$KEYS/rsa$1.pem

	use_card ordinary auto
	key=$(add_rsa_key "$pem")
	defer keyctl unlink "$key" @u
	random_file "$tmp/digest" 32
	openssl_sign "$pem" "$tmp/digest" >"$tmp/expected"
	expect_growth completed 1 1 keyctl_sign "$key" "$tmp/digest" >"$tmp/signature"
	cmp "$tmp/signature" "$tmp/expected"

	set -- keyctl pkey_verify "$key" 0 "$tmp/digest" "$tmp/expected" enc=pkcs1 hash=sha256
	expect_growth completed 0 0 expect_kept_on_cpu 1 "$@"
	random_file "$tmp/digest" 32
	expect_growth completed 0 0 expect_kept_on_cpu 1 expect_failure 'Key was rejected' "$@"
}

keyctl_decrypts_what_openssl_encrypts() {
	local key

	use_card ordinary auto
	key=$(add_rsa_key "$KEYS/rsa2048.pem")
	defer keyctl unlink "$key" @u
	random_file "$tmp/plain" 48
	openssl pkeyutl -encrypt -inkey "$KEYS/rsa2048.pem" -in "$tmp/plain" -out "$tmp/encrypted"
	expect_only_card 1 keyctl pkey_decrypt "$key" 0 "$tmp/encrypted" enc=pkcs1 >"$tmp/decrypted"
	cmp "$tmp/decrypted" "$tmp/plain"
}

keyctl_dh_compute_agrees_with_openssl() {
	use_card ordinary auto
	make_dh_keys ffdhe2048
	expect_only_card 1 keyctl_dh_secret >"$tmp/secret"
	expect_match "$(<"$tmp/secret")" '^[0-9a-f]{512}$'
	expect_eq "$(<"$tmp/secret")" "$(openssl_dh_secret)" "the shared secret"
}

load_signed_module() {
	expect_match "$(modinfo -F signer brd)" .
	[[ ! -e /sys/module/brd ]] || rmmod brd
	modprobe brd
	expect_eq "$(</sys/module/brd/taint)" '' "the module's taint"
}

cpu_checks_the_signature_of_a_module() {
	use_card ordinary auto
	load_signed_module
	expect_growth completed 0 0 expect_kept_on_cpu 1 load_signed_module
}

card_checks_it_only_under_always() {
	use_card ordinary
	expect_only_card 1 load_signed_module
}

run_cases "kcapi_enc_agrees_with_openssl "{cbc,ctr} \
	kcapi_enc_gets_our_driver_by_name_or_an_error \
	cryptsetup_benchmark_runs_at_default_settings \
	"keyctl_signs_and_verifies_like_openssl "{2048,4096} \
	keyctl_decrypts_what_openssl_encrypts \
	keyctl_dh_compute_agrees_with_openssl \
	cpu_checks_the_signature_of_a_module \
	card_checks_it_only_under_always
