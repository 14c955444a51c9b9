#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock programs on a sealed key, against the same key unsealed and without the provider.

# shellcheck disable=SC2086 # each row is a list of words
source "$(dirname "$0")/../lib/test.sh"

# The long lists try only user space, and take the debug kernel hours.
[[ ${KEYWAY_KERNEL-} != debug ]] || KEYWAY_TIER=quick

readonly data=build/selftests/provider/data example=Documentation/examples/openssl.cnf
export OPENSSL_CONF=$example

write_to /sys/class/keyway/keyway0/state online
write_to /sys/class/keyway/keyway1/state offline

plain() {
	OPENSSL_CONF=/dev/null openssl "$@"
}

# seal NAME: sets $ordinary and $sealed, two files of one key.
seal() {
	local uses=sign,agree

	[[ $1 != rsa* ]] || uses=sign,decrypt
	ordinary=$data/$1.pem sealed=$tmp/sealed
	keywayctl key import --use $uses "$ordinary" "$sealed" >/dev/null 2>&1
}

# alike ARGUMENT...: KEY stands for the key's file.
alike() {
	plain "${@/#KEY/$ordinary}" >"$tmp/plain" 2>"$tmp/errors" || fail "plain $*: $(<"$tmp/errors")"
	openssl "${@/#KEY/$sealed}" >"$tmp/ours" 2>"$tmp/errors" || fail "$*: $(<"$tmp/errors")"
	cmp -s "$tmp/plain" "$tmp/ours" || fail "$*: $(diff -a "$tmp/plain" "$tmp/ours")"
}

# OpenSSL 3.0's pkey empties its output before it reads, whatever the key, so it is not tried here.
rewriting_in_place_changes_nothing() {
	local command

	seal "$1"
	cp "$sealed" "$tmp/key"
	for command in "${@:2}"; do
		openssl $command -in "$tmp/key" -out "$tmp/key"
		cmp "$tmp/key" "$sealed"
	done
}

# survives_in_place NAME pem|pkcs8 COMMAND...: the key's file starts in that form. Which commands
# empty it before they read it, whatever the key, depends on OpenSSL's version.
survives_in_place() {
	local command convert=pkey tried=0 lost=()
	local rewrite=(-in "$tmp/key" -out "$tmp/key" -passin pass:secret -passout pass:secret)

	seal "$1"
	[[ $2 == pem ]] || convert='pkcs8 -topk8 -passout pass:secret'
	plain $convert -in "$ordinary" -out "$tmp/ordinary-before"
	openssl $convert -in "$sealed" -out "$tmp/sealed-before"
	for command in "${@:3}"; do
		cp "$tmp/ordinary-before" "$tmp/key"
		plain $command "${rewrite[@]}" &>/dev/null || continue
		cp "$tmp/sealed-before" "$tmp/key"
		openssl $command "${rewrite[@]}" &>/dev/null &&
			openssl pkey -in "$tmp/key" -passin pass:secret | cmp -s - "$sealed" ||
			lost+=("$command;")
		tried=$((tried + 1))
	done
	((tried)) || skip "this OpenSSL loses an ordinary key too"
	expect_eq "${lost[*]}" ''
}

other_formats_lead_back_to_the_sealed_file() {
	local command

	seal "$1"
	for command in "${@:2}"; do
		openssl $command -in "$sealed" -out "$tmp/key" -passout pass:secret
		openssl pkey -in "$tmp/key" -passin pass:secret | cmp - "$sealed" || fail "$command"
		[[ $command != *@(aes256|topk8|PVK) ]] ||
			expect_status 1 openssl pkey -in "$tmp/key" -passin pass:wrong -noout
	done
}

pkcs12_carries_it() {
	seal "$1"
	openssl pkcs12 -export -inkey "$sealed" -in "$data/$1.crt" -passout pass:secret -out "$tmp/bundle"
	openssl pkey -in "$tmp/bundle" -passin pass:secret | cmp - "$sealed"
	openssl pkcs12 -in "$tmp/bundle" -passin pass:secret -noenc | openssl pkey | cmp - "$sealed"
}

its_text_is_that_of_the_public_key() {
	seal "$1"
	openssl pkey -in "$sealed" -text -noout >"$tmp/text"
	expect_match "$(head -1 "$tmp/text")" '^Private-Key: sealed by Keyway, under master key 3ae64bb1'
	expect_eq "$(sed 1d "$tmp/text")" "$(plain pkey -in "$ordinary" -text_pub -noout)"
}

its_public_part_is_written() {
	local options

	seal "$1"
	for options in 'pkey -'{pubout{,' -outform DER'},{text_pub,check,pubcheck}' -noout'} "${@:2}"; do
		alike $options -in KEY
	done
}

rsa_signs_and_decrypts() {
	local options pss='-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:0'

	seal rsa2048
	for options in -{md5,sha256,sha512-256,sha3-384} '-sigopt rsa_padding_mode:x931' \
		"$pss"{,' -sha3-256'}; do
		alike dgst -sign KEY $options "$example"
	done
	echo text >"$tmp/text"
	alike rsautl -sign -inkey KEY -in "$tmp/text"
	for options in oaep{,' -pkeyopt rsa_oaep_md:sha3-256'}; do
		plain pkeyutl -encrypt -inkey "$ordinary" -in "$tmp/text" -out "$tmp/ciphertext" \
			-pkeyopt rsa_padding_mode:$options
		alike pkeyutl -decrypt -inkey KEY -in "$tmp/ciphertext" -pkeyopt rsa_padding_mode:$options
	done
	alike req -new -subj /CN=test -key KEY
	alike x509 -x509toreq -in "$data/rsa2048.crt" -key KEY
	alike spkac -key KEY -digest sha256
}

# mail_is_read KEY cms|smime ARGUMENT...: the arguments name the recipient.
mail_is_read() {
	[[ $1 != rsa* || $* == *oaep || $(openssl version) == 'OpenSSL 3.0.'* ]] ||
		skip "the card lacks implicit rejection"
	seal "$1"
	plain "$2" -encrypt -aes256 -in "$example" -out "$tmp/mail" "${@:3}"
	expect_offload 2 alike "$2" -decrypt -in "$tmp/mail" -inkey KEY
}

mail_is_signed() {
	seal "$1"
	openssl cms -sign -in "$example" -inkey "$sealed" -signer "$data/$1.crt" |
		plain cms -verify -CAfile "$data/$1.crt" -out /dev/null
}

needs_openssh() {
	[[ $(ssh -V 2>&1) != *'version mismatch'* ]] || skip "OpenSSH was built for another OpenSSL"
}

openssh_uses_an_rsa_key() {
	needs_openssh
	seal rsa2048
	install -m 600 "$ordinary" "$tmp/ordinary"
	ssh-keygen -y -f "$sealed" >"$sealed.pub"
	ssh-keygen -y -f "$tmp/ordinary" | tee "$tmp/ordinary.pub" | cmp - "$sealed.pub"
	expect_offload 2 ssh-keygen -q -Y sign -n test -f "$sealed" <"$example" >"$tmp/signature"
	ssh-keygen -q -Y sign -n test -f "$tmp/ordinary" <"$example" | cmp - "$tmp/signature"
}

openssh_refuses_to_rewrite() {
	needs_openssh
	seal "$1"
	cp "$sealed" "$tmp/key"
	expect_failure '^(Saving|Failed to load) key' ssh-keygen -p -N passphrase -f "$tmp/key" "${@:2}"
	cmp "$tmp/key" "$sealed"
}

# It copies the private value, so it cannot use the key, and must say so.
sshd_refuses() {
	seal "$1"
	id sshd &>/dev/null || useradd --system sshd
	expect_failure 'invalid (argument|format)' "$(command -v sshd)" -t -f /dev/null -h "$sealed"
}

python_cryptography_uses_them() {
	seal rsa2048
	mv "$sealed" "$tmp/rsa"
	seal P-256
	expect_offload 6 /usr/bin/python3 selftests/provider/use_cryptography.py "$tmp/rsa" "$sealed"
}

cases=(
	"rewriting_in_place_changes_nothing rsa2048 rsa"
	"other_formats_lead_back_to_the_sealed_file P-256 'pkey -aes256'"
	"mail_is_read P-256 cms $data/P-256.crt"
	openssh_uses_an_rsa_key
	"openssh_refuses_to_rewrite P-256"
)
[[ $KEYWAY_TIER != full ]] || cases+=(
	"rewriting_in_place_changes_nothing rsa2048 'rsa -'{traditional,'outform MSBLOB'}"
	"rewriting_in_place_changes_nothing P-256 ec 'ec -'{no_public,'param_enc explicit'}"
	"survives_in_place rsa2048 pem 'rsa -'{check,text,'traditional -aes256','outform '{DER{,' -traditional'},'PVK -pvk-none'}}"
	"survives_in_place P-256 pem 'ec -'{check,text,aes256,'conv_form compressed','outform DER'}"
	"survives_in_place "{rsa2048,P-256}" pem 'pkey -'{check,text,aes256,'outform DER'{,' -traditional'}}"
	"survives_in_place P-256 pem 'pkey -ec_'{'conv_form compressed','param_enc explicit'}"
	"survives_in_place "{rsa2048,P-256}" pem 'pkcs8 -topk8'{,' -nocrypt'}{,' -outform DER'}"
	"survives_in_place "{rsa2048,P-256}" pkcs8 pkey pkcs8{,' -outform DER'{,' -traditional'}}"
	"other_formats_lead_back_to_the_sealed_file rsa2048 'rsa -'{aes256,'outform '{DER,PVK}}"
	"other_formats_lead_back_to_the_sealed_file rsa2048 'pkcs8 -topk8'{,' -nocrypt'}"
	"other_formats_lead_back_to_the_sealed_file P-521 {ec,pkey}' -outform DER' 'pkcs8 -outform DER -topk8'"
	{pkcs12_carries_it,its_text_is_that_of_the_public_key,mail_is_signed}" "{rsa2048,P-256}
	"its_public_part_is_written rsa2048 'rsa -'{'modulus -noout',RSAPublicKey_out,'pubout -outform MSBLOB'}"
	"its_public_part_is_written P-256 'ec -'{param_out,'pubout -conv_form compressed'}"
	rsa_signs_and_decrypts
	"mail_is_read rsa2048 "{cms,smime}" $data/rsa2048.crt"
	"mail_is_read rsa2048 cms -recip $data/rsa2048.crt -keyopt rsa_padding_mode:oaep"
	"openssh_refuses_to_rewrite rsa2048"{,' -m PEM',' -m PKCS8'}
	"sshd_refuses "{rsa2048,P-256}
	python_cryptography_uses_them
)
run_cases "${cases[@]}"
