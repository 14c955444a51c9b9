# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Stock programs in a guest of "scripts/vm --stock", with the provider on for the whole system at
# its default settings. A KEY is a name in the tests' PKI, such as p256, or that after "sealed-".

source "${BASH_SOURCE[0]%/*}/../lib/test.sh"
source "${BASH_SOURCE[0]%/*}/../install/recipe.sh"

[[ -d /run/rig && -x /usr/sbin/openvpn ]] || skip_all "this needs a guest of 'scripts/vm --stock'"

readonly PKI=$PWD/build/selftests/servers STOCK=/run/stock
readonly ID=64990 DEVICE_GROUP=64991
# shellcheck disable=SC2034 # for the tests
readonly KEYS=({,sealed-}{rsa2048,p256})
# These come before a command. A member may open /dev/keyway, and an outsider may not.
# shellcheck disable=SC2034
readonly MEMBER=(setpriv --reuid "$ID" --regid "$ID" --groups "$DEVICE_GROUP")
# shellcheck disable=SC2034
readonly OUTSIDER=(setpriv --reuid "$ID" --regid "$ID" --clear-groups)
# For a peer, so that the card's work is all for the program under test
# shellcheck disable=SC2034
readonly WITHOUT_PROVIDER=(env "OPENSSL_CONF=$STOCK/openssl.cnf")

set_up_system() {
	mkdir "$STOCK"
	cp /etc/ssl/openssl.cnf "$PKI/ca.crt" "$STOCK"
	cp Documentation/examples/openssl.cnf /etc/ssl/keyway.cnf
	follow_recipe whole-system 2>/dev/null
	sed -i '/^sshd:/d' /etc/passwd
	printf '%s\n' "stock:*:$ID:$ID::/:/bin/sh" "sshd:*:64992:65534::/run/sshd:/bin/false" \
		>>/etc/passwd
	echo "stock:x:$ID:" >>/etc/group
	echo '127.0.0.1 localhost' >/etc/hosts
	chgrp "$DEVICE_GROUP" /dev/keyway
	chmod 660 /dev/keyway
	# A worker's death would otherwise go unnoticed.
	echo 1 >/proc/sys/kernel/print-fatal-signals
}

# take KEY: sets $key and $certificate to files in $tmp. The key belongs to the user "stock".
take() {
	local name=${1#sealed-} source=$STOCK/$1.key

	key=$tmp/$1.key certificate=$tmp/$1.crt
	[[ $1 != "$name" ]] || source=$PKI/$1.key
	[[ -e $source ]] || keywayctl key import "$PKI/$name.key" "$source" >/dev/null
	install -m 600 -o "$ID" "$source" "$key"
	cp "$PKI/$name.crt" "$certificate"
}

# spoil damaged|foreign|forbidden: makes $key, a sealed P-256 key, one that cannot work.
# Sets $cause to what the program must say.
# shellcheck disable=SC2034
spoil() {
	case $1 in
	damaged) change_byte -20 && cause=damaged ;;
	foreign) change_byte 8 && cause='no card.* master key' ;;
	forbidden)
		defer chmod 660 /dev/keyway
		chmod 600 /dev/keyway
		cause='no permission'
		;;
	esac
}

change_byte() {
	local body

	body=$(sed '1d;$d' "$key" | base64 -d | perl -0777 -pe "substr(\$_, $1, 1) ^= chr 1" | base64)
	printf -- '-----%s KEYWAY SEALED KEY-----\n%s\n' BEGIN "$body" END '' >"$key"
}

# start LOG-REGEX COMMAND...: runs it until the case ends, and returns once it has said that.
# Sets $log.
start() {
	log=$(mktemp -p "$tmp")
	"${@:2}" &>"$log" </dev/null &
	defer stop $! "$log"
	wait_until 120 has_said $! "$log" "$1"
}

has_said() {
	[[ ! $(<"$2") =~ $3 ]] || return 0
	[[ -e /proc/$1 ]] || fail "it has ended"
	return 1
}

# The caller's $status is that of the case.
stop() {
	kill "$1" 2>/dev/null
	wait "$1"
	((status == 0)) || tail -n 15 "$2"
}

# expect_card COUNT COMMAND...: while the host has no core free for the card, the provider prefers
# the CPU for ordinary keys, so it may take repeats.
expect_card() {
	local counter=/sys/class/keyway/keyway0/pubkey/operations before try

	for ((try = 0; try < 10; try++)); do
		before=$(<"$counter")
		"${@:2}"
		(($(<"$counter") - before < $1)) || return 0
	done
	fail "the card never did $1 operations for: ${*:2}"
}

# Debian 12's OpenSSH and Python's cryptography use the legacy key API, where an ordinary key
# never meets a provider.
has_legacy_programs() {
	[[ ! -e /usr/lib/openssh/sshd-session ]]
}

# expect_card_for KEY COMMAND...: for those programs
expect_card_for() {
	if [[ $1 != sealed-* ]] && has_legacy_programs; then
		"${@:2}"
	else
		expect_card 1 "${@:2}"
	fi
}

nothing_has_crashed() {
	expect_eq "$(dmesg -c | awk '/fatal signal|type=1326/')" '' "the kernel's log"
}

if [[ ! -d $STOCK ]]; then
	(set -e && set_up_system) || exit
fi
