# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What QEMU boots. An emulated CPU takes seconds to decompress a kernel, so the host does it once,
# for a kernel that has the PVH entry point to start from.

# After prepare_kernel. Sets $boot_image.
prepare_boot_image() {
	boot_image=$kernel_dir/vmlinuz
	# A guest that starts from that entry point does not wake from suspend, as one in RAM must.
	[[ $root != ram ]] || return 0
	grep -qs '^CONFIG_PVH=y' "$kdir/.config" || return 0
	cached "$kernel_dir/unpacked" "decompressing Linux $release" unpack_kernel "$boot_image"
	[[ ! -s $kernel_dir/unpacked/vmlinux ]] || boot_image=$kernel_dir/unpacked/vmlinux
}

# header_field IMAGE OFFSET BYTES: see Documentation/arch/x86/boot.rst in Linux.
header_field() {
	od -An -j "$2" -N "$3" -t "u$3" "$1"
}

# Leaves no vmlinux for a compression that Debian's kernels do not use.
unpack_kernel() {
	local setup_sectors start length

	setup_sectors=$(header_field "$1" $((0x1f1)) 1)
	start=$(((setup_sectors + 1) * 512 + $(header_field "$1" $((0x248)) 4)))
	# The payload ends with four bytes that give its size.
	length=$(($(header_field "$1" $((0x24c)) 4) - 4))
	dd if="$1" of=payload bs=1M iflag=skip_bytes,count_bytes skip="$start" count="$length"
	case $(od -An -N 4 -t x4 payload) in
	*587a37fd) xz -dc payload >vmlinux ;;
	*fd2fb528) zstd -dc payload >vmlinux ;;
	esac
	rm payload
}
