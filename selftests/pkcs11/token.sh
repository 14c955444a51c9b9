# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One token in a guest, labelled "web", and NSS's server with a key on it. Needs lib/test.sh.

readonly MODULE=$PWD/build/lib/keyway-pkcs11.so WORK=/run/pkcs11 PIN=12345678
readonly NSS_DB=sql:$WORK/nss PIN_FILE=$WORK/pin
export KEYWAY_TOKEN_DIR=$WORK/token

token_tool() {
	selftests/pkcs11/pkcs11-tool --module "$MODULE" "$@"
}

user_tool() {
	token_tool --login --pin "$PIN" "$@"
}

make_token() {
	[[ ! -e $PIN_FILE ]] || return 0
	mkdir -p "$WORK"
	token_tool --init-token --label web --so-pin officers-pin --init-pin --pin "$PIN"
	echo "$PIN" >"$PIN_FILE"
}

# The manual's commands.
make_nss_database() {
	[[ ! -e $WORK/nss ]] || return 0
	make_token
	mkdir "$WORK/nss"
	certutil -N -d "$NSS_DB" --empty-password
	modutil -force -dbdir "$NSS_DB" -add keyway -libfile "$MODULE"
}

# make_certificate NAME CERTUTIL-OPTION...: a new key on the token, and $WORK/NAME.crt that it signs.
make_certificate() {
	make_nss_database
	certutil -S -d "$NSS_DB" -h web -f "$PIN_FILE" -z "$PIN_FILE" -n "$1" -s "CN=localhost,O=$1" \
		-8 localhost -x -t ,, "${@:2}"
	certutil -L -d "$NSS_DB" -h web -f "$PIN_FILE" -n "web:$1" -a >"$WORK/$1.crt"
}

# start_selfserv OPTION...: on port 443, with no session cache.
start_selfserv() {
	selfserv -d "$NSS_DB" -f "$PIN_FILE" -p 443 -V tls1.2: -N -D "$@" \
		&>"$WORK/selfserv.log" </dev/null &
	echo $! >"$WORK/selfserv.pid"
	wait_until 120 selfserv_listens
}

selfserv_listens() {
	kill -0 "$(<"$WORK/selfserv.pid")" || fail "selfserv has ended: $(<"$WORK/selfserv.log")"
	grep -qs ':01BB 0*:0000 0A' /proc/net/tcp{,6}
}

stop_selfserv() {
	kill "$(<"$WORK/selfserv.pid")"
	wait "$(<"$WORK/selfserv.pid")" || true
}
