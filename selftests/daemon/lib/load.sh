# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: verified dm-crypt and sealed signing, which go on while the host does its worst.

export OPENSSL_CONF=Documentation/examples/openssl.cnf

# new_key NAME TYPE
new_key() {
	keywayctl key generate --type "$2" "/run/$1.key" >/dev/null
	keywayctl key public "/run/$1.key" >"/run/$1.pub"
}

# sign_with NAME MILLISECONDS
sign_with() {
	build/selftests/daemon/sign-loop "/run/$1".{key,pub} "$2"
}

open_disk() {
	modprobe brd rd_nr=1 rd_size=8192
	cryptsetup open --batch-mode --type plain --cipher aes-xts-plain64 --key-size 512 \
		--sector-size 4096 --key-file /dev/urandom /dev/ram0 disk
}

# in_background NAME COMMAND...
in_background() {
	rm -f "/run/$1.status"
	(
		"${@:2}" &
		echo $! >"/run/$1.pid"
		wait $! && echo 0 >"/run/$1.status" || echo $? >"/run/$1.status"
	) &>"/run/$1.log" &
}

start_disk() {
	in_background disk build/selftests/recovery/churn disk /dev/mapper/disk
	await_rise 64 operations bulk
}

# start_signing KEY
start_signing() {
	in_background signing build/selftests/daemon/sign-loop "/run/$1".{key,pub} 1e9
	await_rise 16 operations pubkey
}

# finish disk|signing: fails if it had failed, or met a wrong result.
finish() {
	[[ -e /run/$1.status ]] || kill "$(<"/run/$1.pid")"
	wait_until test -s "/run/$1.status"
	cat "/run/$1.log"
	return "$(<"/run/$1.status")"
}

both_classes_work() {
	await_rise 16 operations bulk
	await_rise 4 operations pubkey
}
