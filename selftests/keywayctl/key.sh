#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# keywayctl key with cards. keyway0 has a new master key, with the fixtures' as its previous one;
# keyway1 has none.

source "$(dirname "$0")/lib.sh"

readonly ODD_KEYS=build/selftests/keywayctl OLD=$FIXTURES/sealed-v1-p256.pem
MASTER=$(<"$CARDS/keyway0/master_key")

# expect_only NAME...: no draft was left in $tmp.
expect_only() {
	local files

	shopt -s dotglob nullglob
	files=("$tmp"/*)
	expect_eq "${files[*]##*/}" "$*" files
}

# TYPE USES [OPTION...]
generate_makes_a_private_file() {
	umask 0
	expect_offload 1 expect_status 0 keywayctl key generate "${@:3}" "$tmp/key"
	expect_eq "$output" "$tmp/key: $1 key to $2, sealed under master key $MASTER"
	expect_eq "$(stat -c %a "$tmp/key")" 600 mode
	expect_match "$(keywayctl key show "$tmp/key")" "$1.uses +$2.public.*yes, on keyway0$"
	expect_only key
}

import_keeps_the_key() {
	keywayctl key import --passphrase-fd 0 "$ODD_KEYS/$1.key" "$tmp/key" <<<word >/dev/null
	expect_eq "$(keywayctl key public "$tmp/key")" "$(<"$ODD_KEYS/$1.pub")"
	expect_match "$(keywayctl key show "$tmp/key")" 'uses +sign.public'
}

force_replaces_a_file_behind_a_link() {
	echo old >"$tmp/key"
	ln -s key "$tmp/link"
	keywayctl key generate --force --type p256 "$tmp/link" >/dev/null
	expect_eq "$(stat -c '%a %F' "$tmp/key" "$tmp/link")" $'600 regular file\n777 symbolic link'
	expect_match "$(<"$tmp/key")" '^-----BEGIN KEYWAY SEALED KEY-----'
}

a_file_that_appears_meanwhile_is_not_overwritten() {
	local writer pid status=0

	mkfifo "$tmp/pipe"
	keywayctl key import "$tmp/pipe" "$tmp/key" 2>"$tmp/said" &
	pid=$!
	# This returns once the destination has been checked.
	exec {writer}>"$tmp/pipe"
	echo precious >"$tmp/key"
	echo "$(<"$PKI/p256.key")" >&"$writer"
	exec {writer}>&-
	wait $pid || status=$?
	expect_match "$status $(<"$tmp/said") $(<"$tmp/key")" '^1 .*exists.* precious$'
	expect_only key pipe said
}

reseal_changes_nothing_but_the_blob() {
	local before

	{ echo '# ours' && cat "$OLD" "$PKI/ca.crt"; } >"$tmp/key"
	chown 12:34 "$tmp/key"
	chmod 440 "$tmp/key"
	setfacl -m u:56:r "$tmp/key"
	ln -s key "$tmp/link"
	before=$(getfacl -np "$tmp/key" && sed '/BEGIN KEYWAY/,/END KEYWAY/d' "$tmp/key")
	expect_match "$(keywayctl key show "$tmp/key")" 'usable +no.*previous master key of keyway0'

	expect_status 0 keywayctl key reseal "$tmp/link" "$tmp/key"
	expect_match "$output" "link: resealed under master key $MASTER.*key: already under"
	expect_eq "$(getfacl -np "$tmp/key" && sed '/BEGIN KEYWAY/,/END KEYWAY/d' "$tmp/key")" \
		"$before"
	expect_eq "$(keywayctl key public "$tmp/key")" "$(keywayctl key public "$OLD")"
	expect_match "$(keywayctl key show --json "$tmp/key")" \
		'"sign","agree".*"cards":\["keyway0"\],"reseal_cards":\[\],"usable":true'
	expect_only key link
}

a_full_disk_costs_no_key() {
	mount -t tmpfs -o size=4k full "$tmp"
	defer umount "$tmp"
	cp "$OLD" "$tmp/key"
	expect_error 1 'No space left' keywayctl key reseal "$tmp/key"
	expect_error 1 'No space left' keywayctl key generate --type p256 --force "$tmp/key"
	cmp "$OLD" "$tmp/key"
	expect_only key
}

reseal_does_not_take_over_anothers_file() {
	defer chmod "$(stat -c %a /dev/keyway)" /dev/keyway
	install -m 644 "$OLD" "$tmp/key"
	chmod 777 "$tmp"
	expect_error 1 'no permission' as_nobody keywayctl key reseal "$tmp/key"
	chmod 666 /dev/keyway
	expect_error 1 'cannot keep the owner' as_nobody keywayctl key reseal "$tmp/key"
	cmp "$OLD" "$tmp/key"
	expect_only key
}

# owned_by_nobody GROUP MODE
owned_by_nobody() {
	defer chmod "$(stat -c %a /dev/keyway)" /dev/keyway
	chmod 666 /dev/keyway
	chmod 777 "$tmp"
	install -o 65534 -g "$1" -m "$2" "$OLD" "$tmp/key"
}

# GROUP MODE NEW-MODE: the owner is not in the group, and their own gains nothing.
reseal_needs_no_group() {
	owned_by_nobody "$1" "$2"
	expect_status 0 as_nobody keywayctl key reseal "$tmp/key"
	expect_match "$output" resealed
	expect_eq "$(stat -c '%u %a' "$tmp/key")" "65534 $3"
}

reseal_keeps_an_acl_without_the_group() {
	owned_by_nobody 0 640
	setfacl -m u:56:r "$tmp/key"
	as_nobody keywayctl key reseal "$tmp/key" >/dev/null
	expect_eq "$(getfacl -cnp "$tmp/key" | xargs)" \
		'user::rw- user:56:r-- group::--- mask::r-- other::---'
}

reseal_shuts_no_group_out() {
	owned_by_nobody 34 640
	expect_error 1 'cannot keep the group' as_nobody keywayctl key reseal "$tmp/key"
	cmp "$OLD" "$tmp/key"
	expect_only key
}

# expect_unusable STATUS CAUSE FILE [PREFIX...]
expect_unusable() {
	expect_status "$1" "${@:4}" keywayctl key show "$3"
	expect_match "$output" "usable +no: .*$2"
	expect_status "$1" "${@:4}" keywayctl key show --json "$3"
	expect_match "$output" "\"cards\":\[\].*\"usable\":false,\"cause\":\".*$2"
	expect_status 1 "${@:4}" keywayctl doctor "$3"
	expect_match "$output" "PROBLEM +$3 cannot be used: [^"$'\n'"]*$2"
}

show_and_doctor_prove_a_key() {
	keywayctl key generate --type p256 --use agree "$tmp/key" >/dev/null
	chmod 644 "$tmp/key"
	expect_offload 1 expect_status 0 keywayctl key show "$tmp/key"
	expect_status 1 keywayctl doctor "$tmp/key" "$OLD" "$PKI/p256.key" "$PKI/ca.crt" "$tmp/none"
	expect_match "$output" "ok +a card has opened $tmp/key.note +$OLD is intact.*key reseal"
	expect_match "$output" 'note +[^ ]+ [^:]*: it holds an ordinary.*PROBLEM.*certif.*PROBLEM.*No such'

	changed -20 <"$tmp/key" >"$tmp/damaged"
	expect_unusable 1 damaged "$tmp/damaged"
	changed -20 <"$OLD" >"$tmp/damaged"
	expect_unusable 1 damaged "$tmp/damaged"
	changed 8 <"$tmp/key" >"$tmp/foreign"
	expect_unusable 0 'has the master key' "$tmp/foreign"
	expect_unusable 0 'no permission' "$tmp/key" as_nobody
}

the_doctor_checks_the_token() {
	export KEYWAY_TOKEN_DIR=$tmp/token
	cp -r "$FIXTURES/token-v2" "$tmp/token"
	expect_failure "note +the token's card key is intact.*KEYWAY_TOKEN_RESEAL=1" keywayctl doctor
	chmod 700 "$tmp/token"
	expect_failure 'note +this user cannot read the PKCS#11 token' as_nobody keywayctl doctor
	cp "$FIXTURES/token-v1/token" "$tmp/token"
	expect_failure 'rests on its PINs alone.*log in once' keywayctl doctor
	echo spoilt >"$tmp/token/token"
	expect_failure 'PROBLEM +the PKCS#11 token in [^ ]+ cannot be read: .' keywayctl doctor

	cp "$FIXTURES/token-v2/token" "$tmp/token"
	defer keywayctl online 0
	keywayctl offline 0 >/dev/null
	expect_failure "PROBLEM +the token's card key cannot be used.*give a card the master key" \
		keywayctl doctor
}

without_a_fitting_card_the_reason_is_given() {
	cp "$OLD" "$tmp/key"
	defer keywayctl online 0
	keywayctl offline 0 >/dev/null
	expect_error 1 'no card in service has a master key' keywayctl key generate "$tmp/new"
	expect_error 1 "no card in service has $(<"$CARDS/keyway0/previous_master_key") as" \
		keywayctl key reseal "$tmp/key"
	expect_match "$(keywayctl key show --json "$OLD")" '"reseal_cards":\[\],"usable":false'
	expect_only key
}

the_doctor_names_differing_master_keys() {
	expect_status 1 keywayctl doctor
	expect_match "$output" \
		"PROBLEM +the cards' master keys differ.*keyway0 +$MASTER.*keyway1 +none"
	write_to "$DRIVER/unbind" "$(address_of 1)"
	expect_match "$(keywayctl doctor)" "every card has the master key $MASTER"
}

# The last takes a card away.
run_cases "generate_makes_a_private_file rsa2048 sign" \
	"generate_makes_a_private_file rsa1024 sign,decrypt --type rsa1024 --use sign,decrypt" \
	"generate_makes_a_private_file p384 sign --type p384" \
	"generate_makes_a_private_file p521 agree --type p521 --use agree" \
	"generate_makes_a_private_file secp256k1 sign --type secp256k1" \
	"import_keeps_the_key "{three-primes,rsa1025,p521,secp256k1,explicit,compressed} \
	force_replaces_a_file_behind_a_link a_file_that_appears_meanwhile_is_not_overwritten \
	reseal_changes_nothing_but_the_blob a_full_disk_costs_no_key \
	"reseal_needs_no_group "{'0 600 600','0 640 600','0 644 644','34 400 400'} \
	reseal_keeps_an_acl_without_the_group reseal_shuts_no_group_out show_and_doctor_prove_a_key \
	the_doctor_checks_the_token \
	reseal_does_not_take_over_anothers_file without_a_fitting_card_the_reason_is_given \
	the_doctor_names_differing_master_keys
