#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Keys that a card generated in one boot serve nginx in the next, and never enter the guest.

source "$(dirname "$0")/lib.sh"

readonly NO_MASTER='no card in service has the master key'
# With this, a handshake's only public-key operation is the one with the server's key.
readonly RSA_EXCHANGE=(--cipher AES128-GCM-SHA256)

a_key_serves_after_a_reboot() {
	local before

	serve "$1"
	before=$(guest completed)
	handshakes 3 --protocol 1.2
	handshakes 3 --protocol 1.3
	(($(guest completed) - before >= 6)) || fail "the cards did not sign"
}

# search_memory <VALUES: of the whole guest, while nginx is at work. Sets $found.
search_memory() {
	start_load
	await_work
	quietly guest vm-qmp dump-guest-memory "{'paging': false, 'protocol': 'file:$tmp/dump'}"
	finish_load
	(($(stat -c %s "$tmp/dump") >= MEMORY << 20)) || fail "the dump is not of all memory"
	found=$(build/selftests/find-values "$tmp/dump")
	rm -f "$tmp/dump"
}

hexadecimal() {
	od -An -v -tx1 | tr -d ' \n'
}

pem_to_hexadecimal() {
	sed '1d;$d' | base64 -d | hexadecimal
}

# The public key is sought too, to show that this very dump has the server in it.
memory_holds_nothing_of_a_sealed_key() {
	local values public

	public=$(keywayctl key public "$KEYS/$1.key" | pem_to_hexadecimal)
	values=$(build/selftests/device/unseal "$MASTER" "$KEYS/$1.key")
	expect_eq "$(cut -d' ' -f1 <<<"$values" | xargs)" "${*:2}" "the private values"
	serve "$1"
	search_memory <<-EOF
		$values
		master $(hexadecimal <"$MASTER")
		public ${public: -128}
	EOF
	expect_eq "$(cut -d' ' -f1 <<<"$found" | uniq)" public "what memory holds"
}

# OpenSSL keeps its numbers little-endian, and the driver big-endian.
the_same_search_finds_an_ordinary_key() {
	local name

	guest start_server nginx "$PKI/$1.crt" "$PKI/$1.key" always
	search_memory < <(openssl pkey -in "$PKI/$1.key" -text -noout | awk -v names=" ${*:2} " '
		/^[^ ]/ { sub(":.*", ""); wanted = index(names, " " $0 " "); $0 = "\n" $0 "\t" }
		wanted { gsub("[ :]", ""); printf "%s", $0 }')
	for name in "${@:2}"; do
		expect_match "$found" "$name big-endian.$name little-endian"
	done
}

a_reset_fails_no_handshake() {
	take_offline 1
	serve rsa2048
	start_load
	await_work 0
	quietly guest keywayctl reset 0
	await_work 0
	finish_load
}

only_cards_with_its_master_key_get_a_key() {
	local all wrong

	serve rsa2048
	all=$(guest completed) wrong=$(guest completed 2)
	handshakes 20 "${RSA_EXCHANGE[@]}"
	expect_eq "$(guest completed 2)" "$wrong" "requests on the card with another master key"
	(($(guest completed) - all >= 20)) || fail "the cards did not decrypt"
}

without_a_fitting_card_nothing_falls_back() {
	serve rsa2048
	handshakes 1
	take_offline 0 1
	no_handshakes
	no_handshakes "${RSA_EXCHANGE[@]}"
	expect_match "$(guest server_log)" "$NO_MASTER"
	quietly guest keywayctl online 1
	handshakes 3
}

# expect_refusal REGEX NAME KEY-FILE: nginx does not start, and says why.
expect_refusal() {
	expect_failure "did not start.*$1" serve "${@:2}"
}

# WHAT OFFSET XOR: of a byte of the blob. A negative offset is from its end.
a_changed_blob_is_refused() {
	local hex place

	hex=$(pem_to_hexadecimal <"$KEYS/p256.key")
	place=$(((${#hex} + 2 * $2) % ${#hex}))
	printf -v hex %s%02X%s "${hex:0:place}" $((0x${hex:place:2} ^ $3)) "${hex:place+2}"
	{
		head -n 1 "$KEYS/p256.key"
		basenc -d --base16 <<<"${hex^^}" | base64 -w 64
		tail -n 1 "$KEYS/p256.key"
	} >"$KEYS/changed-$1.key"
	expect_refusal 'damaged or has been changed' p256 "$KEYS/changed-$1.key"
}

a_forbidden_use_is_refused() {
	serve sign-only
	handshakes 1
	no_handshakes "${RSA_EXCHANGE[@]}"
	expect_match "$(guest server_log)" 'does not allow this use'
}

a_resealed_key_serves_under_the_new_master_key_alone() {
	local key=$KEYS/resealed.key values

	cp "$KEYS/rsa2048.key" "$key"
	expect_match "$(guest keywayctl key reseal "$key")" resealed
	values=$(build/selftests/device/unseal "$OTHER" "$key")
	expect_eq "$values" "$(build/selftests/device/unseal "$MASTER" "$KEYS/rsa2048.key")"
	take_offline 0 1
	serve rsa2048 "$key"
	handshakes 3
	quietly guest keywayctl online 0 1
	take_offline 2
	expect_refusal "$NO_MASTER" rsa2048 "$key"
}

# unplug|vanish
losing_one_of_two_cards_fails_no_handshake() {
	[[ $1 != vanish ]] || needs_built_in_card
	serve rsa2048
	defer guest restore_card
	# Until now, the card that is to go has had all the work.
	take_offline 1
	start_load
	await_work 0
	quietly guest keywayctl online 1
	guest pull_card "$1"
	await_work 1
	finish_load
}

the_kernel_has_no_complaint() {
	guest stop_server
	stop_guest
}

more=()
[[ $KEYWAY_TIER != full ]] || more=("a_changed_blob_is_refused uses 7 4"
	"losing_one_of_two_cards_fails_no_handshake unplug")

first_boot >&2 || exit
second_boot || exit
run_cases "a_key_serves_after_a_reboot "{rsa2048,p256} \
	"memory_holds_nothing_of_a_sealed_key "{'rsa2048 d p q dp dq qinv','p256 scalar'} \
	"the_same_search_finds_an_ordinary_key rsa2048 privateExponent prime1 prime2" \
	"the_same_search_finds_an_ordinary_key p256 priv" \
	a_reset_fails_no_handshake only_cards_with_its_master_key_get_a_key \
	without_a_fitting_card_nothing_falls_back \
	"a_changed_blob_is_refused secret -20 1" a_forbidden_use_is_refused \
	a_resealed_key_serves_under_the_new_master_key_alone \
	"losing_one_of_two_cards_fails_no_handshake vanish" "${more[@]}" the_kernel_has_no_complaint
