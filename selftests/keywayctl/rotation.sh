#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Half way through a change of master key: keyway0 has the new one, and keyway1 only the old.

source "$(dirname "$0")/lib.sh"

readonly OLD=$FIXTURES/sealed-v1-p256.pem
NEW_MASTER=$(<"$CARDS/keyway0/master_key")

# Idle cards take turns, so a few tries would reach both.
every_new_blob_is_under_the_new_master() {
	local try

	for try in 1 2 3; do
		expect_status 0 keywayctl key generate --type p256 "$tmp/new$try"
		expect_match "$output" "sealed under master key $NEW_MASTER"
		cp "$OLD" "$tmp/old$try"
		expect_status 0 keywayctl key reseal "$tmp/old$try"
		expect_match "$output" "resealed under master key $NEW_MASTER"
	done
}

the_old_card_alone_makes_no_blob() {
	cp "$OLD" "$tmp/key"
	defer keywayctl online 0
	keywayctl offline 0 >/dev/null
	expect_error 1 'master key' keywayctl key generate --type p256 "$tmp/new"
	expect_error 1 'master key' keywayctl key reseal "$tmp/key"
	cmp "$OLD" "$tmp/key"
}

# OPENSSL-OPTION...: of "openssl pkcs8 -topk8", which writes a sealed key inside PKCS#8.
reseal_keeps_the_form_of_a_file() {
	local word=(--passphrase-file "$tmp/word") before

	export OPENSSL_CONF=Documentation/examples/openssl.cnf
	echo word >"$tmp/word"
	openssl pkcs8 -topk8 -in "$OLD" -passout pass:word -out "$tmp/key" "$@"
	before=$(head -c 28 "$tmp/key" | od -An -tx1 && wc -c <"$tmp/key")
	expect_error 1 'already sealed' keywayctl key import "${word[@]}" "$tmp/key" "$tmp/again"
	[[ $1 == -nocrypt ]] ||
		expect_error 1 'wrong passphrase' keywayctl key reseal --passphrase-fd 0 "$tmp/key" <<<guess
	expect_match "$(keywayctl key reseal "${word[@]}" "$tmp/key" "$tmp/key")" 'resealed.*already'
	expect_eq "$(head -c 28 "$tmp/key" | od -An -tx1 && wc -c <"$tmp/key")" "$before"
	expect_match "$(keywayctl key show "${word[@]}" "$tmp/key")" "$NEW_MASTER.usable +yes"
	expect_eq "$(openssl pkey -pubout -passin pass:word -in "$tmp/key")" \
		"$(keywayctl key public "$OLD")"
}

the_doctor_passes_at_each_step() {
	local old_card

	export KEYWAY_TOKEN_DIR=$tmp/token
	cp -r "$FIXTURES/token-v2" "$tmp/token"
	cp "$OLD" "$tmp/key"
	expect_status 0 keywayctl doctor "$tmp/key"
	expect_match "$output" "being changed from [0-9a-f]{16} to $NEW_MASTER"
	expect_match "$output" "token's card key works only while.*$tmp/key works only while"
	keywayctl key reseal "$tmp/key" >/dev/null
	expect_status 0 keywayctl doctor "$tmp/key"
	expect_match "$output" "a card has opened $tmp/key"
	old_card=/sys/bus/pci/devices/$(address_of 1)
	vm-qmp device_del "{'id': 'kw1'}" >/dev/null
	wait_until test ! -e "$old_card"
	expect_status 0 keywayctl doctor "$OLD"
	expect_match "$output" 'cannot be used until it is resealed'
}

# The last takes a card away.
run_cases every_new_blob_is_under_the_new_master the_old_card_alone_makes_no_blob \
	"reseal_keeps_the_form_of_a_file "{-nocrypt,'-v2 aes128'}{,' -outform DER'} \
	the_doctor_passes_at_each_step
