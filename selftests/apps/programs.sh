# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Drives cryptsetup, keyctl and OpenSSL, for the tests and the demo. Files go in the folder $tmp.
# shellcheck disable=SC2154 # the caller sets $tmp

readonly PASSPHRASE='not a secret'

# luks_format DEVICE [OPTION...]: the cipher is the default; the header is small and quick to open.
luks_format() {
	cryptsetup luksFormat --batch-mode --type luks2 --pbkdf pbkdf2 --offset 2048 \
		--pbkdf-force-iterations 1000 --luks2-keyslots-size 256k "$@" <<<"$PASSPHRASE" |
		sed '/keyslots area .* is very small/d'
}

# luks_open DEVICE NAME [OPTION...]
luks_open() {
	cryptsetup open "$@" <<<"$PASSPHRASE"
}

# make_ext4 DEVICE: leaves nothing for the kernel to write later.
make_ext4() {
	mkfs.ext4 -q -b 4096 -N 64 -E lazy_itable_init=0,lazy_journal_init=1 "$1"
}

# add_rsa_key PEM: gives the kernel the private key, and prints its serial number.
add_rsa_key() {
	local key

	modprobe pkcs8_key_parser
	key=$(openssl pkcs8 -topk8 -nocrypt -in "$1" -outform DER |
		keyctl padd asymmetric "${1##*/}" @u)
	# The first use makes the kernel test the padding on our driver. That must not pass for
	# the caller's own work.
	keyctl pkey_query "$key" 0 enc=pkcs1 hash=sha256 >/dev/null
	keyctl pkey_query "$key" 0 enc=pkcs1 >/dev/null
	echo "$key"
}

# keyctl_sign KEY DIGEST-FILE
keyctl_sign() {
	keyctl pkey_sign "$1" 0 "$2" enc=pkcs1 hash=sha256
}

# openssl_sign PEM DIGEST-FILE
openssl_sign() {
	openssl pkeyutl -sign -inkey "$1" -in "$2" -pkeyopt digest:sha256
}

# add_number NAME HEX: prints the serial number of a key that holds it.
add_number() {
	local hex=${2^^}

	# OpenSSL may put a zero in front, and the kernel refuses a number longer than the prime.
	basenc --base16 -d <<<"${hex#00}" | keyctl padd user "$1" @u
}

# text_field FILE LABEL: the number under LABEL in the output of OpenSSL's -text.
text_field() {
	sed -n "/^$2:/,/^[^ ]/ { /^ /p }" "$1" | tr -d ' :\n'
}

# make_dh_keys GROUP: a key pair for us, and one for a peer.
make_dh_keys() {
	local side

	for side in ours theirs; do
		openssl genpkey -algorithm DH -pkeyopt "group:$1" -text -out "$tmp/$side"
	done
	openssl pkey -in "$tmp/theirs" -pubout -out "$tmp/theirs.pub"
}

# Each prints the secret that those keys share, in hexadecimal.
keyctl_dh_secret() {
	local private prime peer

	private=$(add_number private "$(text_field "$tmp/ours" private-key)")
	peer=$(add_number peer "$(text_field "$tmp/theirs" public-key)")
	prime=$(openssl asn1parse -in "$tmp/theirs.pub" | sed -n '/INTEGER/ { s/.*://p; q }')
	prime=$(add_number prime "$prime")
	keyctl dh_compute "$private" "$prime" "$peer" | tail -n +2 | tr -d ' \n'
}

openssl_dh_secret() {
	openssl pkeyutl -derive -inkey "$tmp/ours" -peerkey "$tmp/theirs.pub" -pkeyopt pad:1 |
		od -An -v -tx1 | tr -d ' \n'
}
