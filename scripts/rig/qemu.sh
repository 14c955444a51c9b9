# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# QEMU with the card in it. All checkouts share one build tree, and finished binaries are kept
# by a digest of what went into them, so a checkout whose device is unchanged never waits.

qemu_tools=$cache/qemu-tools
qemu_options=(--target-list=x86_64-softmmu --python=/usr/bin/python3
	--without-default-features --without-default-devices --with-devices-x86_64=keyway
	--disable-install-blobs --disable-docs --disable-werror --disable-debug-info
	--disable-qom-cast-debug --enable-tcg --enable-kvm --enable-slirp --enable-gcrypt
	--enable-virtfs --enable-attr --enable-malloc-trim --enable-coroutine-pool
	--enable-trace-backends=log)

# prepare_qemu [NAME]: sets $qemu to an up-to-date binary. Other $qemu_options need another NAME.
prepare_qemu() {
	local tree=$cache/${1:-qemu} id

	if [[ ${QEMU_SRC:-} ]]; then
		[[ -e $QEMU_SRC/qemu-options.hx ]] || die "QEMU_SRC is not a QEMU tree: $QEMU_SRC"
		tree+=-$(realpath "$QEMU_SRC" | digest)
	else
		qemu_options+=(--disable-download)
	fi
	id=$(describe_qemu_inputs | digest)
	qemu=$tree/bin/$id/qemu-system-x86_64
	prepare_qemu_tools
	[[ -e $qemu ]] || locked "$tree/build" build_qemu
	touch "${qemu%/*}"
}

# Unpacked, not installed: Debian 12's meson is too old, and busybox-static would displace the
# busybox that the machine's own initramfs is made from.
prepare_qemu_tools() {
	cached "$qemu_tools" "fetching meson, firmware and busybox" \
		unpack_packages trixie meson seabios qemu-system-data busybox-static
}

describe_qemu_inputs() {
	echo "${qemu_options[*]}"
	(cd "$top" && find qemu-device uapi scripts/rig/qemu-* -name vfio-user -prune -o -type f -print0 |
		LC_ALL=C sort -z | xargs -0 sha256sum)
	[[ -z ${QEMU_SRC:-} ]] ||
		find "$QEMU_SRC/" \( -name .git -o -path "$QEMU_SRC/build" \) -prune -o \
			-type f -printf '%P %s %T@\n'
}

# prepare_qemu_source DIR
prepare_qemu_source() {
	cached "$1" "fetching QEMU's source" fetch_qemu_source
}

fetch_qemu_source() {
	suite_apt trixie get source --download-only qemu
	tar -xf qemu_*.orig.tar.* --strip-components=1 --no-same-owner
	rm qemu_*
}

build_qemu() {
	[[ ! -e $qemu ]] || return 0
	export PATH=$qemu_tools/usr/bin:$PATH PYTHONPATH=$qemu_tools/usr/lib/python3/dist-packages
	prepare_libcrypto
	export PKG_CONFIG_PATH=$engine_libcrypto

	if [[ ${QEMU_SRC:-} ]]; then
		step "copying $QEMU_SRC" rsync -rlpc --exclude=.git --exclude=/build \
			"$QEMU_SRC/" "$tree/src"
	else
		prepare_qemu_source "$tree/src"
	fi
	add_card_to_qemu "$tree/src"
	# Or the binary would be kept under a digest that does not describe it.
	[[ $qemu == */$(describe_qemu_inputs | digest)/* ]] || die "the card's source changed: run again"
	mend_mmio_race "$tree/src/accel/tcg/cputlb.c"

	mkdir -p "$tree/build"
	cd "$tree/build"
	if ! is_current .configured "${qemu_options[*]} $PKG_CONFIG_PATH"; then
		find . -mindepth 1 -delete
		step "configuring QEMU" ../src/configure "${qemu_options[@]}"
		echo "${qemu_options[*]} $PKG_CONFIG_PATH" >.configured
	fi
	step "building QEMU (minutes the first time, then seconds)" \
		ninja -j "$(nproc)" qemu-system-x86_64
	keep_qemu_binary "${qemu%/*}"
}

# Files are copied by content and get a new time, so ninja rebuilds exactly what differs.
add_card_to_qemu() {
	local src=$1

	rsync -rLc --delete "$top/qemu-device/" "$src/hw/keyway"
	rsync -rLc --delete "$top/uapi/" "$src/include/uapi"
	rsync -c "$rig/qemu-devices.mak" "$src/configs/devices/x86_64-softmmu/keyway.mak"

	grep -q keyway "$src/hw/meson.build" || echo "subdir('keyway')" >>"$src/hw/meson.build"
	grep -q hw/keyway "$src/meson.build" ||
		sed -i "s|^\( *\)'hw/isa',|&\n\1'hw/keyway',|" "$src/meson.build"

	# Debian's source comes without the test tool pycotap and the UEFI images. We need neither.
	! grep -q '^pycotap' "$src/pythondeps.toml" || sed -i '/^pycotap/d' "$src/pythondeps.toml"
	! grep -q '^if unpack_edk2_blobs' "$src/pc-bios/meson.build" ||
		sed -i 's/^if unpack_edk2_blobs$/if false/' "$src/pc-bios/meson.build"
}

# Only if the file has exactly the six lines that the script is meant for.
mend_mmio_race() {
	local changed

	changed=$(sed -f "$rig/qemu-mmio.sed" "$1" | diff "$1" - | grep -c '^<') || true
	((changed != 6)) || sed -i -f "$rig/qemu-mmio.sed" "$1"
}

keep_qemu_binary() {
	local firmware=$1/qemu-bundle/usr/local/share/qemu

	# QEMU looks in qemu-bundle by itself, so whoever runs the binary needs no -L.
	mkdir -p "$firmware"
	ln -sf "$qemu_tools"/usr/share/{seabios/*bios*.bin,qemu/{kvmvapic,linuxboot_dma,pvh}.bin} \
		"$firmware"
	cp qemu-system-x86_64 "$qemu.new"
	mv "$qemu.new" "$qemu"

	# Keep the twenty that were used last.
	find "$tree/bin" -mindepth 1 -maxdepth 1 -printf '%T@ %p\n' | sort -rn |
		awk 'NR > 20 { print $2 }' | xargs -r rm -rf
}
