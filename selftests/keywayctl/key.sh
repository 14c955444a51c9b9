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
run_cases "generate_makes_a_private_file rsa2048 sign,decrypt" \
	"generate_makes_a_private_file p384 sign --type p384" \
	"generate_makes_a_private_file p521 agree --type p521 --use agree" \
	"import_keeps_the_key "{three-primes,rsa1025,p521,explicit,compressed} \
	force_replaces_a_file_behind_a_link a_file_that_appears_meanwhile_is_not_overwritten \
	reseal_changes_nothing_but_the_blob a_full_disk_costs_no_key \
	reseal_does_not_take_over_anothers_file without_a_fitting_card_the_reason_is_given \
	the_doctor_names_differing_master_keys
