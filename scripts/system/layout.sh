# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which file is installed where. The functions fill the folder $stage, which stands for the root.

# Sets all folders but LIBDIR, and $system_prefix if the system's programs are to find what is there.
choose_folders() {
	: "${PREFIX:=/usr/local}"
	PREFIX=${PREFIX%/}
	system_prefix=
	[[ $PREFIX != /usr && $PREFIX != /usr/local ]] || system_prefix=yes
	: "${BINDIR:=$PREFIX/bin}" "${INCLUDEDIR:=$PREFIX/include}"
	: "${DATADIR:=$PREFIX/share}" "${MANDIR:=$DATADIR/man}"
	[[ -z $system_prefix ]] || : "${MODULEDIR:=/lib/modules}"
	: "${MODULEDIR:=$PREFIX/lib/modules}"
	check_folders PREFIX BINDIR INCLUDEDIR DATADIR MANDIR MODULEDIR
}

# This needs OpenSSL's development files.
choose_libdir() {
	[[ ${LIBDIR:-} || $PREFIX != /usr ]] || LIBDIR=$(openssl_folder libdir)
	: "${LIBDIR:=$PREFIX/lib}"
	check_folders LIBDIR
}

# check_folders VARIABLE...
check_folders() {
	local name

	for name; do
		# Other characters mean something in a pkg-config file, an rpath or openssl.cnf.
		[[ ${!name} =~ ^/[[:alnum:]_./+~=-]+$ ]] ||
			die "$name must be an absolute path of letters, digits and _.+~=-, not '${!name}'"
	done
}

# openssl_folder libdir|modulesdir
openssl_folder() {
	pkg-config --variable="$1" libcrypto || die "pkg-config does not know OpenSSL's libcrypto"
}

# put MODE FILE PLACE: a PLACE that ends with "/" is a folder.
put() {
	mkdir -p "$stage${3%/*}"
	install -m "$1" "$2" "$stage$3"
}

# put_binary MODE FILE FOLDER/: the build's rpath describes build/, and not the installation.
put_binary() {
	local file=$stage$3${2##*/}

	put "$@"
	[[ $(patchelf --print-rpath "$file") ]] || return 0
	if [[ $system_prefix ]]; then
		patchelf --remove-rpath "$file"
	else
		patchelf --set-rpath "$LIBDIR" "$file"
	fi
}

put_man_pages() {
	local page

	for page; do
		put 644 "Documentation/man/$page" "$MANDIR/man${page##*.}/"
	done
}

lay_out_daemon() {
	put 755 "$build/bin/keywayd" "$PREFIX/sbin/"
	put 755 scripts/system/keywayd-card "$PREFIX/sbin/"
	put 644 scripts/system/keywayd@.service "$PREFIX/lib/systemd/system/"
	sed -i "s|/usr/sbin/|$PREFIX/sbin/|" "$stage$PREFIX/lib/systemd/system/keywayd@.service"
	put 644 "$cache/libvfio-user/LICENSE" "$DATADIR/doc/keywayd/copyright.libvfio-user"
	put_man_pages keywayd.8 keywayd-card.8
}

lay_out_programs() {
	local file

	for file in keywayctl keyway-soak; do
		put_binary 755 "$build/bin/$file" "$BINDIR/"
		put 644 "scripts/system/completions/$file" "$DATADIR/bash-completion/completions/"
	done
	put_binary 755 "$build/bin/keyway-reseal-disk" "$BINDIR/"
	put_man_pages keywayctl.8 keyway-reseal-disk.8 keyway-soak.1

	put_binary 644 "$build/lib/libkeyway.so.1" "$LIBDIR/"
	ln -s libkeyway.so.1 "$stage$LIBDIR/libkeyway.so"
	put_binary 644 "$build/lib/ossl-modules/keyway.so" "$LIBDIR/ossl-modules/"
	put_binary 644 "$build/lib/keyway-pkcs11.so" "$LIBDIR/pkcs11/"
	for file in libuser/lib/keyway.h uapi/keyway_{alg,card,dev,sealed}.h; do
		put 644 "$file" "$INCLUDEDIR/"
	done
	put 644 libuser/lib/libkeyway.pc.in "$LIBDIR/pkgconfig/libkeyway.pc"
	sed -i "s|@LIBDIR@|$LIBDIR|; s|@INCLUDEDIR@|$INCLUDEDIR|" "$stage$LIBDIR/pkgconfig/libkeyway.pc"
}

lay_out_settings() {
	local file p11_kit=$DATADIR/p11-kit initramfs=$DATADIR/initramfs-tools

	# Unlike udev, kmod and systemd, these two do not look in /usr/local.
	[[ $PREFIX != /usr/local ]] || p11_kit=/etc/pkcs11 initramfs=/etc/initramfs-tools

	put 644 scripts/system/60-keyway.rules "$PREFIX/lib/udev/rules.d/"
	put 644 scripts/system/modprobe.conf "$PREFIX/lib/modprobe.d/keyway.conf"
	put 644 scripts/system/sysusers.conf "$PREFIX/lib/sysusers.d/keyway.conf"
	put 755 scripts/system/initramfs-hook "$initramfs/hooks/keyway"
	put 644 libuser/pkcs11/keyway.module "$p11_kit/modules/"
	sed -i "s|^module: |&$LIBDIR/pkcs11/|" "$stage$p11_kit/modules/keyway.module"
	for file in Documentation/examples/*; do
		put 644 "$file" "$DATADIR/keyway/examples/"
	done
	let_openssl_find_provider
}

# OpenSSL looks for a provider by name in just one folder.
let_openssl_find_provider() {
	local provider=$LIBDIR/ossl-modules/keyway.so folder

	folder=$(openssl_folder modulesdir)
	if [[ -z $system_prefix ]]; then
		sed -i "/^\[keyway_provider\]/a module = $provider" \
			"$stage$DATADIR/keyway/examples/openssl.cnf"
	elif [[ $folder/keyway.so != "$provider" ]]; then
		mkdir -p "$stage$folder"
		ln -s "$provider" "$stage$folder"
	fi
}

lay_out_modules() {
	local file module

	[[ ${SIGN_KEY:+set} == "${SIGN_CERT:+set}" ]] || die "SIGN_KEY and SIGN_CERT go together"
	for file in "$module_build"/kernel/{keyway,algif/algif_keyway}.ko; do
		put 644 "$file" "$MODULEDIR/$release/updates/"
		module=$stage$MODULEDIR/$release/updates/${file##*/}
		# First, since stripping would remove a signature.
		strip -g "$module"
		[[ -z ${SIGN_KEY:-} ]] ||
			as_owner "$kdir/scripts/sign-file" sha256 "$SIGN_KEY" "$SIGN_CERT" "$module" ||
			die "cannot sign the modules with $SIGN_KEY and $SIGN_CERT"
	done
}
