# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The two ends of vfio-user: the library that keywayd is built on, and a stock QEMU that has the client.

readonly VFIO_USER_SUITE=trixie-backports

prepare_libvfio_user() {
	install_packages "$top/qemu-device/vfio-user"
	cached "$cache/libvfio-user" "building libvfio-user from QEMU's source" build_libvfio_user
}

# Without its assertions, some of which a client can trip.
build_libvfio_user() {
	suite_apt "$VFIO_USER_SUITE" get source --download-only qemu
	tar -xf qemu_*.orig.tar.* --strip-components=3 --no-same-owner \
		--wildcards '*/subprojects/libvfio-user/'{LICENSE,include,lib}
	rm qemu_* lib/tran_pipe.c
	# shellcheck disable=SC2046 # a list
	gcc -c -O2 -g -fPIC -fstack-protector-strong -D_FORTIFY_SOURCE=2 -D_GNU_SOURCE -DNDEBUG \
		-Iinclude -Ilib $(pkg-config --cflags json-c) lib/*.c
	ar rcs libvfio-user.a ./*.o
	rm ./*.o
}

# Sets $qemu.
prepare_stock_qemu() {
	prepare_qemu_tools
	cached "$cache/stock-qemu" "fetching Debian's QEMU" fetch_stock_qemu
	qemu=$cache/stock-qemu/qemu-system-x86_64
}

# It runs with the libraries of its own release, as the compiler for that release's kernels does.
fetch_stock_qemu() {
	local libs=$PWD/usr/lib/x86_64-linux-gnu program=$PWD/usr/bin/qemu-system-x86_64
	local suite=trixie+$VFIO_USER_SUITE packages

	mapfile -t packages < <(library_packages_for "$suite" qemu-system-x86)
	unpack_packages "$suite" qemu-system-{x86,common,data} seabios "${packages[@]}"
	patchelf --force-rpath --set-rpath "$libs" "$program"
	patchelf --set-interpreter "$libs/ld-linux-x86-64.so.2" "$program"
	cat >qemu-system-x86_64 <<-END
		#!/bin/sh
		QEMU_MODULE_DIR='$libs/qemu' exec '$program' \\
			-L '$PWD/usr/share/qemu' -L '$PWD/usr/share/seabios' "\$@"
	END
	chmod +x qemu-system-x86_64
}
