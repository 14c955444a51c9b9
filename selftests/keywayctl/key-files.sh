#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# keywayctl key reads files as people have them, and says what is wrong with the rest. A file is
# judged before any card is asked, so this needs none.

source "$(dirname "$0")/lib.sh"

readonly RSA=$PKI/rsa2048.key EC=$PKI/p256.key SEALED=$FIXTURES/sealed-v1-rsa.pem
readonly SECRET='pä ss€' LEGACY=(-provider legacy -provider default)

# accepted FILE [OPTION...]
accepted() {
	output=$(setsid -w keywayctl key import --force "$@" "$tmp/sealed" 2>&1) ||
		expect_match "$output" '^keywayctl: cannot seal a key: '
}

# refused REGEX FILE [OPTION...]
refused() {
	expect_error 1 "$1" setsid -w keywayctl key import "${@:2}" "$tmp/refused"
	[[ ! -e $tmp/refused ]] || fail "a file was written for $2"
}

# Filters, for the ways in which a text gets saved.
crlf() { sed 's/$/\r/'; }
cr() { tr '\n' '\r'; }
mark() { printf '\xef\xbb\xbf' && cat; }
powershell() { mark | crlf | iconv -f UTF-8 -t UTF-16LE; }
utf16_big() { mark | iconv -f UTF-8 -t UTF-16BE; }
utf16_unmarked() { iconv -f UTF-8 -t UTF-16LE; }
no_last_newline() { head -c -1; }
indented() { sed 's/.*/  \t& /'; }
double_spaced() { sed G; }
text_above() { printf 'Bag Attributes\n    friendlyName: clé -----\n' && cat; }
certificate_above() { cat "$PKI/ca.crt" -; }
certificate_joined() { head -c -1 "$PKI/ca.crt" && mark; }
certificate_below() { cat - "$PKI/ca.crt"; }
bad_certificate_above() { sed '3s/^./!/' "$PKI/ca.crt" && cat; }
short_certificate_above() { head -n 3 "$PKI/ca.crt" && cat; }
gap() { sed 4G; }
padded() { sed 's/$/ \t/'; }
one_line() { tr '\n' ' '; }
escaped() { sed -z 's/\n/\\n/g'; }
# These are for sealed keys only.
twice() { cat - "$SEALED"; }
key_above() { cat "$EC" -; }
key_below() { cat - "$EC"; }
relabelled() { sed 's/KEYWAY/OLD KEYWAY/'; }
bare() { sed '1d;$d' | base64 -d; }
bare_and_more() { bare && echo; }

readonly SAVINGS=(crlf mark no_last_newline padded text_above certificate_above certificate_below
	bad_certificate_above)
# What OpenSSL cannot read, and the cause to name
declare -rA MISHAPS=([cr]='CR alone' [powershell]=UTF-16 [utf16_big]=UTF-16 [utf16_unmarked]=UTF-16
	[indented]=indented [double_spaced]='empty lines' [certificate_joined]='not alone on its line'
	[short_certificate_above]='cut short' [one_line]='not alone on its line'
	[gap]='empty lines' [escaped]='where its lines should end')

every_format_is_read() {
	local key form

	for form in PEM DER; do
		for key in "$RSA" "$EC"; do
			accepted <(openssl pkcs8 -topk8 -nocrypt -in "$key" -outform $form)
		done
		accepted <(openssl rsa -traditional -in "$RSA" -outform $form 2>/dev/null)
		accepted <(openssl ec -no_public -in "$EC" -outform $form 2>/dev/null)
		accepted <(openssl ecparam -genkey -name secp384r1 -outform $form)
	done
	accepted <(openssl x509 -in "$PKI/ca.crt" -outform DER &&
		openssl pkey -in "$EC" -outform DER)
	accepted <(openssl pkey -in "$EC" -text)
	accepted <(sed 's/PRIVATE/RSA PRIVATE/' "$RSA")
	accepted - <"$EC"
}

however_it_was_saved() {
	local saving shown

	echo "$SECRET" >"$tmp/passphrase"
	openssl ec -aes128 -passout "file:$tmp/passphrase" -in "$EC" -out "$tmp/locked" 2>/dev/null
	shown=$(keywayctl key show "$SEALED")
	for saving in "${SAVINGS[@]}"; do
		accepted <($saving <"$RSA")
		accepted <($saving <"$tmp/locked") --passphrase-file "$tmp/passphrase"
		expect_eq "$($saving <"$SEALED" | keywayctl key show -)" "$shown" "$saving"
	done
	for saving in crlf cr mark no_last_newline certificate_below; do
		accepted "$tmp/locked" --passphrase-file <($saving <"$tmp/passphrase")
	done
	for saving in "${!MISHAPS[@]}"; do
		refused "${MISHAPS[$saving]}" <($saving <"$RSA")
		expect_error 1 "${MISHAPS[$saving]}" keywayctl key show <($saving <"$SEALED")
	done
	for saving in powershell utf16_big; do
		refused UTF-16 "$tmp/locked" --passphrase-file <($saving <"$tmp/passphrase")
	done
}

# With no card here, a provider that has read the key can at most say that the driver is missing.
provider_reads() {
	local said

	said=$(OPENSSL_CONF=Documentation/examples/openssl.cnf OPENSSL_MODULES=build/lib/ossl-modules \
		openssl pkey -pubout -in "$1" 2>&1) || true
	[[ $said == "$(keywayctl key public "$SEALED")" || $said == *'module is not loaded'* ]]
}

show_takes_just_what_the_provider_reads() {
	local saving ours theirs

	provider_reads "$SEALED"
	for saving in "${SAVINGS[@]}" "${!MISHAPS[@]}" twice key_above relabelled \
		bare bare_and_more; do
		# OpenSSL's store can get past these by chance, but the PEM calls of servers do not.
		[[ $saving != @(short_certificate_above|certificate_joined) ]] || continue
		$saving <"$SEALED" >"$tmp/key"
		ours=no theirs=no
		[[ $(keywayctl key show "$tmp/key" 2>&1) != *rsa2048* ]] || ours=yes
		! provider_reads "$tmp/key" || theirs=yes
		expect_eq $ours $theirs "$saving"
	done
}

every_form_of_a_sealed_key_is_read() {
	local form public

	public=$(keywayctl key public "$FIXTURES/sealed-v1-p256.pem")
	cp "$FIXTURES/sealed-v1-p256-pkcs8.pem" "$tmp/pem"
	bare <"$tmp/pem" >"$tmp/der"
	bare <"$FIXTURES/sealed-v1-p256.pem" >"$tmp/blob"
	for form in pem der blob; do
		provider_reads "$tmp/$form"
		expect_eq "$(keywayctl key public "$tmp/$form")" "$public" "$form"
		refused 'already sealed' "$tmp/$form"
	done
}

# repeated FILE: as many whole copies as leave room for a key in 1 MiB
repeated() {
	perl -0777 -ne 'print $_ x (1046000 / length)' "$1"
}

# The tool limits its own time on one key. The kernel's limit here is for all else.
no_input_stalls_the_tool() {
	local filler

	openssl x509 -in "$PKI/ca.crt" -outform DER -out "$tmp/certificate"
	openssl pkey -in "$EC" -outform DER -out "$tmp/key"
	printf '\x30\0' >"$tmp/empty"
	printf '\x30\x80' >"$tmp/nested"
	printf -- '-----BEGIN A-----\n-----END B-----\n' >"$tmp/markers"
	ulimit -t 2
	refused 'only a certificate' <(repeated "$tmp/certificate")
	accepted <(repeated "$tmp/certificate" && cat "$tmp/key")
	accepted <(repeated "$PKI/ca.crt" && cat "$EC")
	refused 'more than one key' <(repeated "$tmp/key")
	refused 'thousands of DER objects' <(repeated "$tmp/empty")
	for filler in nested markers; do
		refused '(cut short|nothing that is a key)' <(repeated "$tmp/$filler")
	done
}

# der_of CONFIGURATION
der_of() {
	openssl asn1parse -genconf <(echo "$1") -noout -out "$tmp/der"
}

a_key_with_huge_numbers_is_given_up() {
	local huge

	huge=INTEGER:0x$(printf '7f%.0s' {1..20000})
	der_of "asn1=SEQUENCE:key
		[key]
		version=INTEGER:0
		algorithm=SEQUENCE:dsa
		x=OCTWRAP,$huge
		[dsa]
		name=OID:dsaEncryption
		group=SEQUENCE:group
		[group]
		p=$huge
		q=$huge
		g=INTEGER:2"
	ulimit -t 10
	refused '(too long to parse|no PKCS#1)' "$tmp/der"
}

a_passphrase_of_endless_cost_is_given_up() {
	[[ $KEYWAY_TIER == full ]] || skip "it takes 20 seconds, so only the full tier runs it"
	der_of "asn1=SEQUENCE:key
		[key]
		algorithm=SEQUENCE:scheme
		data=OCTETSTRING:12345678
		[scheme]
		name=OID:PBE-SHA1-3DES
		cost=SEQUENCE:cost
		[cost]
		salt=OCTETSTRING:12345678
		iterations=INTEGER:2000000000"
	ulimit -t 40
	refused 'too long to open' "$tmp/der" --passphrase-fd 5 5<<<word
}

# It is looked at while it waits for the passphrase.
keys_stay_out_of_core_dumps_and_swap() {
	local writer pid user=()

	(($(ulimit -l | sed s/unlimited/4096/) >= 4096)) || skip "too little memory may be locked"
	((EUID)) || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	# A copy, where that user can reach it
	cp -L build/bin/keywayctl build/lib/libkeyway.so.1 "$tmp"
	mkfifo -m 666 "$tmp/pipe"
	chmod 777 "$tmp"
	LD_LIBRARY_PATH=$tmp "${user[@]}" "$tmp/keywayctl" key import --passphrase-file "$tmp/pipe" \
		- "$tmp/sealed" < <(openssl pkey -aes128 -passout pass:word -in "$EC") 2>/dev/null &
	pid=$!
	exec {writer}>"$tmp/pipe"
	expect_match "$(<"/proc/$pid/status")" 'VmLck:[[:space:]]+4096 kB'
	# The files of a process that cannot be dumped belong to root.
	expect_eq "$(stat -c %u "/proc/$pid/status")" 0 owner
	exec {writer}>&-
	wait $pid || true
}

# OPENSSL-COMMAND...
encrypted_keys_need_their_passphrase() {
	openssl "$@" -in "$RSA" -passout "pass:$SECRET" -out "$tmp/locked" 2>"$tmp/said" ||
		skip "OpenSSL cannot write it: $(head -n 1 "$tmp/said")"
	accepted "$tmp/locked" --passphrase-fd 5 5<<<"$SECRET"
	refused 'wrong passphrase' "$tmp/locked" --passphrase-fd 5 5<<<guess
	refused 'wrong passphrase' "$tmp/locked" --passphrase-file /dev/null
	refused 'is encrypted.*--passphrase-file' "$tmp/locked"
	refused 'cannot read the passphrase' "$tmp/locked" --passphrase-fd 99
}

a_terminal_is_asked_for_the_passphrase() {
	local keys

	openssl pkey -aes128 -passout "pass:$SECRET" -in "$EC" -out "$tmp/locked"
	mkfifo "$tmp/keys"
	exec {keys}<>"$tmp/keys"
	timeout 100 script -qfc "keywayctl key import $tmp/locked $tmp/sealed" /dev/null \
		<"$tmp/keys" >"$tmp/screen" &
	wait_until grep -qs 'passphrase:' "$tmp/screen"
	echo "$SECRET" >&"$keys"
	wait $! || expect_match "$(<"$tmp/screen")" 'cannot seal a key'
	[[ $(<"$tmp/screen") != *"$SECRET"* ]] || fail "the passphrase was shown"
}

what_is_no_private_key_is_named() {
	local form

	for form in PEM DER; do
		refused 'only a public key' <(openssl pkey -pubout -in "$EC" -outform $form)
		refused 'only a public key' \
			<(openssl rsa -RSAPublicKey_out -in "$RSA" -outform $form 2>/dev/null)
		refused 'only a certificate$' <(openssl x509 -in "$PKI/ca.crt" -outform $form)
		refused 'certificate request' \
			<(openssl req -new -key "$EC" -subj /CN=a -outform $form)
		refused 'parameters' <(openssl ecparam -name prime256v1 -outform $form)
		refused 'more than one key' <(openssl pkey -in "$EC" -outform $form &&
			openssl pkey -in "$RSA" -outform $form)
		refused 'cut short' <(openssl pkey -in "$RSA" -outform $form | head -c 700)
	done
	refused 'PKCS#12 bundle with no private key' \
		<(openssl pkcs12 -export -nokeys -in "$PKI/p256.crt" -passout pass:)
	ssh-keygen -q -t ecdsa -N '' -f "$tmp/ssh"
	refused 'damaged, or is an OpenSSH key' <(sed '2s/^..../AAAA/' "$tmp/ssh")
	refused 'only a public key' "$tmp/ssh.pub"
	ssh-keygen -q -p -m PKCS8 -N '' -f "$tmp/ssh" >/dev/null
	accepted "$tmp/ssh"
	refused PuTTY <(echo 'PuTTY-User-Key-File-3: ssh-rsa')
	refused 'already sealed' "$SEALED"
	refused 'nothing that is a key' LICENSE
	refused 'is empty' /dev/null
	refused 'too large' /dev/zero
	refused 'Is a directory' "$tmp"
	refused 'No such file' "$tmp/missing"
}

keys_that_the_card_lacks_are_named() {
	refused 'type ED448' <(openssl genpkey -algorithm ed448)
	refused 'on brainpoolP256r1; the card has P-256, P-384' \
		<(openssl ecparam -genkey -name brainpoolP256r1)
	refused 'of 512 bits' <(openssl genrsa 512 2>/dev/null)
	refused 'RSA-PSS key that is restricted to SHA2?-?384' <(openssl genpkey -quiet -algorithm RSA-PSS \
		-pkeyopt rsa_keygen_bits:1024 -pkeyopt rsa_pss_keygen_md:sha384)
}

damage_is_named() {
	refused 'base64' <(sed '3s/^./!/' "$RSA")
	refused 'damaged' <(sed 3d "$RSA")
	refused 'cut short' <(head -n 5 "$RSA" && cat "$PKI/ca.crt")
	# A SEC1 key with the point of another
	openssl ec -in "$EC" -outform DER -out "$tmp/one" 2>/dev/null
	openssl ec -in "$PKI/ca.key" -outform DER -out "$tmp/other" 2>/dev/null
	refused 'do not match' <(head -c -64 "$tmp/one" && tail -c 64 "$tmp/other")
	sed 's/^DEK-Info: [^,]*/DEK-Info: ROT13/' >"$tmp/locked" \
		< <(openssl ec -aes128 -passout pass:word -in "$EC" 2>/dev/null)
	refused 'cipher that this OpenSSL lacks' "$tmp/locked" --passphrase-fd 5 5<<<word
}

no_length_of_a_file_is_misread() {
	local length

	openssl pkey -in "$EC" -outform DER -out "$tmp/der"
	for ((length = 0; length < $(stat -c %s "$EC") - 1; length += 7)); do
		refused '(empty|cut short|nothing that is a key)' <(head -c $length "$EC")
	done
	for ((length = 1; length < $(stat -c %s "$tmp/der"); length += 7)); do
		refused 'cut short' <(head -c $length "$tmp/der")
	done
}

show_and_public_describe_the_key() {
	local name digest

	for name in rsa:rsa2048 p256:p256; do
		keywayctl key public "$FIXTURES/sealed-v1-${name%:*}.pem" >"$tmp/public"
		openssl pkey -pubin -pubcheck -noout -in "$tmp/public" >/dev/null
		digest=$(openssl pkey -pubin -in "$tmp/public" -outform DER | sha256sum)
		keywayctl key show --json "$FIXTURES/sealed-v1-${name%:*}.pem" >"$tmp/json"
		expect_json "$tmp/json" ".[0] | .type == \"${name#*:}\" and .format == 1 and
			.public_key_sha256 == \"${digest%% *}\" and .uses[0] == \"sign\" and
			(.master_key | test(\"^[0-9a-f]{16}$\")) and .usable == false and .cards == []"
	done
	expect_match "$(keywayctl key show "$SEALED")" 'uses +sign,decrypt.*usable +no: .*not loaded'
}

what_is_no_sealed_key_is_named() {
	local command

	sed '1d;$d' "$SEALED" | base64 -d >"$tmp/blob"
	{ head -c 4 "$tmp/blob" && printf '\x07' && tail -c +6 "$tmp/blob"; } >"$tmp/future"
	cp "$EC" "$tmp/plain"
	sed 5d "$SEALED" >"$tmp/damaged"
	cat "$SEALED" "$SEALED" >"$tmp/two"
	for command in show public reseal; do
		expect_error 1 'ordinary private key.*key import' \
			keywayctl key $command "$tmp/plain"
		expect_error 1 'format 7' keywayctl key $command "$tmp/future"
		expect_error 1 'damaged' keywayctl key $command "$tmp/damaged"
	done
	expect_error 1 'more than one key' keywayctl key reseal "$tmp/two"
	expect_status 0 keywayctl key public "$tmp/two"
	expect_match "$output" 'more than one key; programs use the first'
}

nothing_is_overwritten_unasked() {
	cp "$EC" "$tmp/key"
	ln -s key "$tmp/link"
	expect_error 1 'exists; --force' keywayctl key generate "$tmp/key"
	expect_error 1 'exists; --force' keywayctl key import "$RSA" "$tmp/link"
	expect_error 1 'is the original' keywayctl key import --force "$tmp/key" "$tmp/link"
	expect_error 1 'not a regular file' keywayctl key generate --force "$tmp"
	expect_error 1 'No such file' keywayctl key generate "$tmp/no/folder"
	cmp "$EC" "$tmp/key"
}

a_bad_argument_is_named_in_one_line() {
	local value

	expect_error 2 'key needs generate' keywayctl key
	expect_error 2 "unknown command 'key make'" keywayctl key make
	for value in generate import show public reseal; do
		expect_error 2 "key $value needs" keywayctl key $value
		expect_match "$(keywayctl key $value --help)" "^keywayctl key $value .*FILE"
	done
	expect_error 2 "disk would be lost" keywayctl key generate --type aes-xts --expires 2100-01-01 "$tmp/a"
	for value in ed448 rsa p255 '' rsa512 rsa8192 rsa2049 rsa2048x; do
		expect_error 2 '(--type takes|size of an RSA key)' \
			keywayctl key generate --type "$value" "$tmp/a"
	done
	for value in '' 'sign,' verify; do
		expect_error 2 '--use takes' keywayctl key generate --use "$value" "$tmp/a"
	done
	expect_error 2 'RSA key cannot agree' keywayctl key generate --use sign,agree "$tmp/a"
	expect_error 2 'EC key cannot decrypt' keywayctl key import --use decrypt "$EC" "$tmp/a"
	expect_error 2 'only one source' \
		keywayctl key import --passphrase-fd 0 --passphrase-fd 0 a b
	expect_error 2 "no option '--passphrase'" keywayctl key import --passphrase secret a b
	expect_error 2 "not '-'" keywayctl key generate -
}

run_cases every_format_is_read however_it_was_saved show_takes_just_what_the_provider_reads \
	every_form_of_a_sealed_key_is_read \
	no_input_stalls_the_tool a_key_with_huge_numbers_is_given_up \
	a_passphrase_of_endless_cost_is_given_up keys_stay_out_of_core_dumps_and_swap \
	"encrypted_keys_need_their_passphrase rsa -traditional -"{aes256,des3} \
	"encrypted_keys_need_their_passphrase pkcs8 -topk8"{,' -outform DER',' -scrypt'} \
	"encrypted_keys_need_their_passphrase pkcs8 -topk8 -v1 PBE-SHA1-3DES" \
	"encrypted_keys_need_their_passphrase pkcs8 -topk8 -v1 PBE-MD5-DES ${LEGACY[*]}" \
	a_terminal_is_asked_for_the_passphrase what_is_no_private_key_is_named \
	keys_that_the_card_lacks_are_named damage_is_named no_length_of_a_file_is_misread \
	show_and_public_describe_the_key what_is_no_sealed_key_is_named \
	nothing_is_overwritten_unasked a_bad_argument_is_named_in_one_line
