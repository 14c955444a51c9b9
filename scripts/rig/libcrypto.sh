# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The engines' libcrypto. Debian 12's lacks post-quantum algorithms and implicit rejection, so there
# they link Debian 13's statically. Elsewhere this folder stays empty, and they link the system's.

engine_libcrypto=$cache/libcrypto

prepare_libcrypto() {
	install_packages "$rig/libcrypto.packages"
	cached "$engine_libcrypto" "choosing the engines' libcrypto" fetch_libcrypto
}

fetch_libcrypto() {
	[[ $(host_suite) == bookworm ]] || return 0
	unpack_packages trixie libssl-dev
	# The one function that it needs of a newer C library only adds binary numbers.
	objcopy --redefine-sym __isoc23_strtol=strtol usr/lib/*/libcrypto.a libcrypto-static.a
	echo 'GROUP(libcrypto-static.a -lz -lzstd)' >libcrypto.so
	# shellcheck disable=SC2016 # for pkg-config
	printf '%s\n' 'Name: libcrypto' 'Description: static' 'Libs: -L${pcfiledir} -lcrypto' \
		"$(grep -h ^Version usr/lib/*/pkgconfig/libcrypto.pc)" >libcrypto.pc
	rm -r usr
}
