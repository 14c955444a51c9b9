#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# keywayd's command line, and the files that an administrator gives it.

source "$(dirname "$0")/../lib/test.sh"

readonly FIXTURES=selftests/fixtures

master() {
	install -m 600 "$FIXTURES/${1:-master}.key" "$tmp/${1:-master}.key"
	echo "$tmp/${1:-master}.key"
}

# verdict KEY [OPTION...]
verdict() {
	{ keywayd --master-key "$(master)" "${@:2}" --check "$1" || true; } | jq -r '"\(.verdict) \(.origin)"'
}

fingerprint() {
	keywayctl key show --json "$1" | jq -r .public_key_sha256
}

# is_refused REGEX OPTION...
is_refused() {
	expect_failure "$1" timeout 20 keywayd --socket "$tmp/socket" "${@:2}"
	[[ ! -e $tmp/socket ]] || fail "it left a socket"
}

the_host_can_check_a_blob() {
	local key

	expect_eq "$(verdict $FIXTURES/sealed-v1-rsa.pem)" "usable unknown"
	expect_eq "$(verdict $FIXTURES/sealed-v2-generated.pem)" "usable generated"
	expect_eq "$(verdict $FIXTURES/sealed-v2-imported.pem)" "usable imported"
	key=$FIXTURES/sealed-v2-generated.pem
	expect_eq "$(verdict $key --master-key "$(master other-master)")" "other-master-key null"
	sed '5s/^./&&/; 5s/.$//' $key >"$tmp/changed"
	expect_eq "$(verdict "$tmp/changed")" "damaged null"
	expect_status 1 keywayd --master-key "$(master)" --check "$tmp/changed"
	expect_failure "no whole PEM block" keywayd --master-key "$(master)" --check README.md
}

# The guest's tool and the daemon each work the fingerprint out for themselves.
a_list_of_revoked_keys_works_as_people_save_it() {
	local key=$FIXTURES/$1 print

	print=$(fingerprint "$key")
	for form in "$print" "${print^^}"$'\r\n' $'\xef\xbb\xbf'"$print"$'\n' \
		$'# old\r'"$print"$'\r' $'\n\t'"$print # note"$'\n\n'; do
		printf %s "$form" >"$tmp/revoked"
		expect_match "$(verdict "$key" --revoked "$tmp/revoked")" ^revoked
	done
	echo "# $print" >"$tmp/revoked"
	expect_match "$(verdict "$key" --revoked "$tmp/revoked")" ^usable
	echo "$print" | iconv -t UTF-16 >"$tmp/revoked"
	is_refused "must be UTF-8 text" --revoked "$tmp/revoked"
	printf '\n%s\n' "${print:2}" >"$tmp/revoked"
	is_refused "revoked:2: expected" --revoked "$tmp/revoked"
	echo "$print $print" >"$tmp/revoked"
	is_refused "revoked:1: expected" --revoked "$tmp/revoked"
}

a_configuration_file_works_as_people_save_it() {
	printf '\xef\xbb\xbf# note\r\nengines=2\r\n\r\n\tmaster-key = %s # ours\r\nqueue-depth = 3' \
		"$(master)" >"$tmp/config"
	expect_failure "power of two, not 3" keywayd --config "$tmp/config" --dry-run
	keywayd --config "$tmp/config" --queue-depth 4 --dry-run
	printf 'engines = 2\nmaster_key = x\n' >"$tmp/config"
	is_refused "config:2: expected" --config "$tmp/config"
	echo 'allow-import = off' | iconv -t UTF-16LE >"$tmp/config"
	is_refused "must be UTF-8 text" --config "$tmp/config"
}

each_mistake_is_named() {
	is_refused "engines takes a whole number, not '-1'" --engines -1
	is_refused "engines must be from 1 to 64, not 0" --engines 0
	is_refused "allow-import takes on or off" --allow-import never
	is_refused "memory-limit must be at least 63" --memory-limit 10
	is_refused "name takes 1 to 64" --name 'a"b'
	is_refused "missing: No such file" --master-key "$tmp/missing"
	is_refused "missing: No such file" --revoked "$tmp/missing"
	is_refused "exactly 32 bytes" --master-key README.md
	is_refused "not a regular file" --master-key /dev/urandom
	is_refused "needs a master-key" --previous-master-key "$(master)"
	is_refused "at most 107 bytes" --socket "$tmp/$(printf %0110d 0)"
	expect_failure "socket is needed" keywayd
}

a_master_key_can_be_a_credential_of_systemd() {
	mv "$(master)" "$tmp/master-key"
	CREDENTIALS_DIRECTORY=$tmp keywayd --check $FIXTURES/sealed-v1-p256.pem >/dev/null
}

# start_daemon: sets $pid.
start_daemon() {
	keywayd --socket "$tmp/socket" >"$tmp/log" &
	pid=$!
	defer kill $pid
	wait_until grep -q 'Seccomp:.2' /proc/$pid/status
}

only_a_dead_daemons_socket_is_replaced() {
	start_daemon
	expect_eq "$(stat -c %a "$tmp/socket")" 660 "the socket's mode"
	expect_failure "Address already in use" keywayd --socket "$tmp/socket"
	kill -KILL $pid
	wait $pid 2>/dev/null || true
	start_daemon
	kill $pid
	wait $pid
	[[ ! -e $tmp/socket ]] || fail "the socket stays"
	echo precious >"$tmp/socket"
	expect_failure "Address already in use" keywayd --socket "$tmp/socket"
	expect_eq "$(<"$tmp/socket")" precious
}

the_man_page_has_every_option() {
	local option

	for option in $(keywayd --help | sed -n 's/^  --\([^ ]*\).*/\1/p'); do
		grep -qF -- "${option//-/\\-}" Documentation/man/keywayd.8 || fail "it lacks $option"
	done
}

run_cases the_host_can_check_a_blob \
	"a_list_of_revoked_keys_works_as_people_save_it sealed-v"{1-rsa,2-generated}.pem \
	a_configuration_file_works_as_people_save_it each_mistake_is_named \
	a_master_key_can_be_a_credential_of_systemd only_a_dead_daemons_socket_is_replaced \
	the_man_page_has_every_option
