# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's arm64 headers of Linux 6.12 and a cross compiler, to build against but not to boot.

arm64_dir=$cache/linux/6.12-arm64

prepare_arm64() {
	cached "$arm64_dir" "fetching Debian's arm64 headers and a cross compiler" fetch_arm64
}

fetch_arm64() {
	local release

	release=$(debian_release 6.12 arm64)
	unpack_packages bookworm/arm64 linux-headers-{"$release","${release%-arm64}-common"}
	unpack_packages bookworm "linux-kbuild-${release%-arm64}" \
		{gcc-12,cpp-12,binutils}-aarch64-linux-gnu
	adopt_headers "$release"
	cat >>kdir/.kernelvariables <<-EOF
		override CROSS_COMPILE = $PWD/usr/bin/aarch64-linux-gnu-
		export LD_LIBRARY_PATH = $PWD/usr/lib/x86_64-linux-gnu
	EOF
}
