# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest of one file, for a QEMU that the rig does not start. It seals a key, and then has its card
# prove that key twice a second. Its serial port shows each verdict.

# make_tiny_guest FOLDER: leaves vmlinuz and initrd there. Needs the rig's functions.
make_tiny_guest() {
	local stage=$1/stage

	prepare_kernel 6.12
	prepare_modules 6.12
	mkdir -p "$stage"/{bin,dev,proc,sys}
	cp "$qemu_tools/usr/bin/busybox" "$build/bin/keywayctl" "$stage/bin"
	libraries_of "$build/bin/keywayctl" | rsync -rLpK --files-from=- / "$stage"
	copy_modules "$stage/modules" keyway
	cat >"$stage/init" <<-END
		#!/bin/busybox sh
		export LD_LIBRARY_PATH=$build/lib
		/bin/busybox mount -t proc proc /proc
		mount -t sysfs sys /sys
		mount -t devtmpfs dev /dev
		for module in /modules/*; do insmod \$module; done
		/bin/keywayctl key generate --type p256 /site.key
		while sleep 0.5; do /bin/keywayctl key show --json /site.key; done
	END
	chmod +x "$stage/init"
	pack_initramfs "$stage" >"$1/initrd"
	cp "$kernel_dir/vmlinuz" "$1"
	chmod -R a+rX "$1"
}
