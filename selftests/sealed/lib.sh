# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest that serves sealed keys, driven from the host, which alone knows the master keys.
# Cards 0 and 1 have the first master key. Card 2 has the other, with the first as its previous one.

source selftests/lib/test.sh
source selftests/servers/remote.sh

readonly PKI=$PWD/build/selftests/servers KEYS=$PWD/build/selftests/sealed-$KEYWAY_KERNEL
readonly MASTER=$PWD/selftests/fixtures/master.key OTHER=$PWD/selftests/fixtures/other-master.key
readonly PATIENCE=$((200 * ${KEYWAY_SLOWDOWN:-1}))
readonly MACHINE=(--kernel "$KEYWAY_KERNEL" --master-key "$MASTER" --timeout $((5 * PATIENCE)))

# In MiB. The less there is, the quicker it is searched.
MEMORY=384
[[ $KEYWAY_KERNEL != debug ]] || MEMORY=2048

# Leaves NAME.key and NAME.crt in $KEYS.
first_boot() {
	local name

	rm -rf "$KEYS" && mkdir -p "$KEYS" || return
	# shellcheck disable=SC2016 # for the guest's shell
	scripts/vm "${MACHINE[@]}" -- sh -ec 'cd "$0"
		keywayctl key generate --use sign,decrypt rsa2048.key
		keywayctl key generate --type p256 p256.key
		keywayctl key import "$1" sign-only.key' \
		"$KEYS" "$PKI/rsa4096.key" || return
	for name in rsa2048 p256 sign-only; do
		openssl x509 -new -subj /CN=localhost -key "$PKI/ca.key" -out "$KEYS/$name.crt" \
			-force_pubkey <(keywayctl key public "$KEYS/$name.key") || return
	done
}

second_boot() {
	start_guest "${MACHINE[@]}" --servers --guest-qmp --memory "$MEMORY" --cards 3 \
		--card "2:master-key=$OTHER,previous-master-key=master-key,previous-serves=off"
}

# serve NAME [KEY-FILE]: with the provider's default, which falls back wherever it can.
serve() {
	guest with_ciphers kRSA+AESGCM start_server nginx "$KEYS/$1.crt" "${2:-$KEYS/$1.key}" auto
}

# A handshake completes only if the server has used the key of its certificate.
client=(keyway-soak --json --quiet --timeout "$PATIENCE" --group X25519:P-256)

# handshakes COUNT [OPTION...]
handshakes() {
	expect_status 0 "${client[@]}" --get / --count "$@" "127.0.0.1:$port"
}

# no_handshakes [OPTION...]
no_handshakes() {
	expect_status 1 "${client[@]}" --count 3 "$@" "127.0.0.1:$port"
	expect_match "$output" '"completed":0,"unmeasured":0,"failed":3,'
}

start_load() {
	"${client[@]}" --time "$PATIENCE" --clients 4 "$@" "127.0.0.1:$port" >"$tmp/report" &
	load=$!
	defer abandon_load
}

# await_work [CARD]: for more operations than the clients can have had under way.
await_work() {
	guest await_rise 16 completed "$@"
}

finish_load() {
	local pid=$load

	load=''
	kill -INT "$pid"
	wait "$pid" || fail "handshakes failed: $(<"$tmp/report")"
}

abandon_load() {
	[[ -z $load ]] || kill "$load"
}

# take_offline CARD...: until the case ends.
take_offline() {
	defer quietly guest keywayctl online "$@"
	quietly guest keywayctl offline "$@"
}

quietly() {
	"$@" >/dev/null
}
