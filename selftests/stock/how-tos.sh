#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The recipes of Documentation/programs.rst, as they stand. Needs "scripts/vm --clients".

source "$(dirname "$0")/lib.sh"
source selftests/pkcs11/token.sh

readonly TOP=$PWD
export M=$MODULE

# The packages' own settings, which a layer keeps aside.
cp -rn /usr/share/layer/etc/{java-*,ssh} /etc
# As if Keyway's provider were installed beside the system's.
cp "$OPENSSL_MODULES/keyway.so" /usr/lib/x86_64-linux-gnu/ossl-modules
unset OPENSSL_MODULES
JAVA=$(echo /usr/lib/jvm/java-21-*/bin)
PATH=$JAVA:$PATH

prepare() {
	pkcs11-tool --module "$M" --init-token --label web --so-pin officers-pin --init-pin \
		--pin "$PIN" &>/dev/null
	(umask 077 && echo "$PIN" >/etc/keyway-pin)
	mkdir -p /run/sshd /etc/ssh/sshd_config.d
}

# follow COUNT NAME: in $tmp, and the card must do at least so many operations.
follow() {
	cd "$tmp"
	expect_offload "$1" expect_status 0 follow_recipe "$2" "$PIN"
}

log_in() {
	expect_status 0 "${WITHOUT_PROVIDER[@]}" ssh -F /dev/null -n -p 2222 -i alice -o BatchMode=yes \
		-o UserKnownHostsFile=known_hosts -o HostKeyAlgorithms=ssh-ed25519 stock@127.0.0.1 id -un
	expect_match "$output" 'stock$'
}

sshd_serves_with_a_sealed_host_key_and_trusts_a_sealed_authority() {
	follow 1 sshd
	follow_recipe sshd-agent >agent 2>&1 || fail "$(<agent)"
	defer kill "$(sed -n 's/^SSH_AGENT_PID=\([0-9]*\).*/\1/p' agent)"
	ssh-keygen -q -t ed25519 -N '' -f alice
	SSH_ASKPASS=/etc/ssh/keyway-askpass SSH_ASKPASS_REQUIRE=force follow 2 ssh-ca

	echo "[127.0.0.1]:2222 $(</etc/ssh/keyway_host_key.pub)" >known_hosts
	echo alice >principals
	start 'Server listening' /usr/sbin/sshd -D -e -f /etc/ssh/sshd_config.d/keyway.conf \
		-o ListenAddress=127.0.0.1:2222 -o PidFile=none -o StrictModes=no \
		-o "TrustedUserCAKeys=$tmp/ssh-ca.pub" -o "AuthorizedPrincipalsFile=$tmp/principals"
	expect_offload 1 log_in
	expect_offload 1 log_in
	expect_match "$(<"$log")" 'Accepted publickey for stock .*ED25519-CERT.* CA ED25519'
}

an_authority_issues_a_certificate() {
	openssl req -new -key "$PKI/p256.key" -subj /CN=www -addext subjectAltName=DNS:www.example \
		-addext basicConstraints=CA:TRUE -out "$tmp/server.csr"
	follow 3 x509-ca
	"${WITHOUT_PROVIDER[@]}" openssl verify -CAfile ca.crt -verify_hostname www.example server.crt
	expect_match "$(openssl x509 -in server.crt -noout -ext basicConstraints)" CA:FALSE
}

postgresql_serves() {
	local bin=/usr/lib/postgresql/17/bin
	local as_postgres=(env LC_ALL=C TZ=UTC setpriv --reuid postgres --regid "$ID" --init-groups)

	sed -i '/^\(postgres\|keyway\):/d' /etc/{passwd,group}
	echo "postgres:*:64993:$ID::/:/bin/sh" >>/etc/passwd
	echo "keyway:x:$DEVICE_GROUP:" >>/etc/group
	chown postgres "$tmp"
	expect_status 0 "${as_postgres[@]}" $bin/initdb --no-sync --auth=trust -D "$tmp"
	follow 2 postgresql
	start 'ready to accept' "${as_postgres[@]}" $bin/postgres -D "$tmp" -h 127.0.0.1 -k '' -c jit=off
	expect_offload 1 expect_status 0 "${WITHOUT_PROVIDER[@]}" $bin/psql -XAt -c 'select 7' \
		"host=localhost user=postgres gssencmode=disable sslmode=verify-full sslrootcert=server.crt"
	expect_eq "$output" 7
}

java_signs_a_jar() {
	export JAVA_TOOL_OPTIONS='-XX:TieredStopAtLevel=1 -Xshare:auto'
	jar cf "$tmp/app.jar" README.md
	follow 3 java
	expect_match "$(jarsigner -verify -verbose -certs app.jar)" 'CN=Release.*jar verified'
}

# Java picks an IV of 16 bytes.
java_encrypts_with_gcm() {
	printf 'name = Keyway\nlibrary = %s\n' "$M" >"$tmp/keyway.cfg"
	expect_offload 1 expect_status 0 java -XX:TieredStopAtLevel=1 selftests/stock/Gcm.java \
		"$tmp/keyway.cfg" "$PIN"
	expect_eq "$output" '16 0123456789'
}

a_module_is_signed() {
	local size

	cp "$(modinfo -n keyway)" "$tmp/unsigned"
	cp "$tmp/unsigned" "$tmp/example.ko"
	KDIR=${KEYWAY_KSELFTEST_DIR%/kselftest*}/linux/$KEYWAY_KERNEL/kdir follow 3 module-signing
	# The signature lies between the module and a trailer of 40 bytes.
	size=$(stat -c %s unsigned)
	tail -c +$((size + 1)) example.ko | head -c -40 >signature
	openssl x509 -in modules.der -out modules.crt
	"${WITHOUT_PROVIDER[@]}" openssl cms -verify -binary -inform DER -in signature \
		-content unsigned -certfile modules.crt -noverify -out /dev/null
}

a_zone_is_signed() {
	printf '%s\n' '@ 3600 SOA ns root 1 3600 600 86400 60' '@ 3600 NS ns' 'ns 3600 A 192.0.2.1' \
		>"$tmp/example.org"
	follow 6 dnssec
	expect_status 0 "${WITHOUT_PROVIDER[@]}" dnssec-verify -z -o example.org example.org.signed
}

# With the settings from the recipe for DNSSEC.
pkcs11_provider_signs_with() {
	cd "$tmp"
	bash -ec "$(recipe_text dnssec | sed '/>pkcs11.cnf$/q')"
	keywayctl key generate --type "$1" key >/dev/null
	keywayctl key to-token --label "$1" --pin-file /etc/keyway-pin key >/dev/null
	OPENSSL_CONF=$tmp/pkcs11.cnf expect_offload 1 openssl pkeyutl -sign -rawin -out signature \
		-in "$TOP/README.md" -inkey "pkcs11:token=web;object=$1;type=private"
	"${WITHOUT_PROVIDER[@]}" openssl pkeyutl -verify -rawin -in "$TOP/README.md" -sigfile signature \
		-pubin -inkey <(keywayctl key public key)
}

run_cases prepare sshd_serves_with_a_sealed_host_key_and_trusts_a_sealed_authority \
	an_authority_issues_a_certificate postgresql_serves a_module_is_signed a_zone_is_signed \
	"pkcs11_provider_signs_with "{ed25519,ml-dsa-65} java_signs_a_jar java_encrypts_with_gcm \
	nothing_has_crashed
