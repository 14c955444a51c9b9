# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's kernels. Whatever its origin, a kernel is a folder that holds "vmlinuz", "release",
# "modules" (what /lib/modules/RELEASE would hold) and "kdir" (to build modules against).

# A series stands for its newest release. SERIES-oldest is the oldest whose headers Debian serves.
declare -A kernel_suite=([6.1]=bookworm [6.12]=bookworm [7.2]=trixie-backports [7.3]=trixie-backports
	['6.1-oldest']=bookworm ['6.12-oldest']=bookworm-backports)

# "custom" is the tree in $KDIR.
default_kernel=${KDIR:+custom}
default_kernel=${default_kernel:-6.12}

check_kernel_name() {
	[[ $1 && (${kernel_suite[$1]:-} || $1 == debug || $1 == "$default_kernel") ]] ||
		usage_error "unknown kernel '$1': choose 6.1, 6.12, 7.2, 7.3, 6.1-oldest, 6.12-oldest or debug"
}

# prepare_kernel NAME: sets $kernel_dir, $kdir and $release.
prepare_kernel() {
	kernel_dir=$cache/linux/$1
	case $1 in
	custom) prepare_custom_kernel ;;
	debug) prepare_debug_kernel ;;
	*) cached "$kernel_dir" "fetching Debian's Linux $1" fetch_debian_kernel "$1" ;;
	esac
	kdir=$(realpath "$kernel_dir/kdir")
	release=$(<"$kernel_dir/release")
}

# debian_release KERNEL ARCH: such as 6.12.9+deb12-amd64 or 6.1.0-30-amd64.
debian_release() {
	local line='$'

	[[ $1 != *-oldest ]] || line=1
	suite_apt "${kernel_suite[$1]}/$2" cache pkgnames "linux-headers-${1%-oldest}." |
		sed -nE "s/^linux-headers-([^-]+(-[0-9]+)?-$2)\$/\1/p" | sort -V | sed -n "${line}p" |
		grep . ||
		die "Debian's ${kernel_suite[$1]} has no Linux $1"
}

# adopt_headers RELEASE: makes "kdir" of headers that were unpacked in the current folder.
adopt_headers() {
	ln -s "usr/src/linux-headers-$1" kdir
	sed -i "s|/usr/src/|$PWD&|" kdir/Makefile
	# Without vmlinux, Kbuild skips the modules' BTF and so needs no pahole.
	rm -f kdir/vmlinux
}

fetch_debian_kernel() {
	local suite=${kernel_suite[$1]} release packages

	release=$(debian_release "$1" amd64)
	packages=("linux-headers-$release" "linux-headers-${release%-amd64}-common")
	case ${1%-oldest} in
	6.1) packages+=("linux-image-$release" linux-kbuild-6.1) ;;
	6.12) packages+=("linux-image-$release" "linux-kbuild-${release%-amd64}") ;;
	*) packages+=(linux-{base,binary,modules}-"$release" "linux-kbuild-${release%-amd64}") ;;
	esac
	unpack_packages "$suite" "${packages[@]}"

	echo "$release" >release
	mv "$(find . -type f -name 'vmlinuz*' -size +1M)" vmlinuz
	mv "$(find . -type d -path "*/lib/modules/$release/kernel" -printf %h)" modules
	trim_modules modules
	adopt_headers "$release"
	[[ $suite == bookworm* ]] || add_trixie_compiler
}

# Drops the drivers of hardware that no guest has, and spares the guest decompressing the rest.
trim_modules() {
	local keep='(block|char|crypto|dax|iommu|md|nvme|pci|vfio|virtio)/'

	keep+='|net/(dummy|net_failover|tun|veth|virtio_net)\.'
	rm -rf "$1"/{build,source,kernel/sound}
	find "$1/kernel/drivers" -regextype egrep -type f ! -regex ".*/kernel/drivers/($keep).*" \
		-delete
	find "$1" -name '*.ko.xz' -print0 | xargs -0 -r -n 100 -P "$(nproc)" xz -d
}

# Debian 13's kernel wants its gcc 14, and its Kbuild tools a newer libc than Debian 12 has.
# Pointing those programs at their own libraries, rather than entering a Debian 13 root, needs no
# privilege and lets a plain "make -C KDIR" work.
add_trixie_compiler() {
	local libs=$PWD/usr/lib/x86_64-linux-gnu program

	unpack_packages trixie {gcc,cpp}-14-x86-64-linux-gnu libc6 libelf1t64 libgmp10 libisl23 \
		libmpc3 libmpfr6 libssl3t64 libzstd1 zlib1g
	find usr/bin usr/libexec usr/lib/linux-kbuild-* -type f -executable | while read -r program; do
		patchelf --print-interpreter "$program" &>/dev/null || continue
		patchelf --force-rpath --set-rpath "$libs" "$program"
		patchelf --set-interpreter "$libs/ld-linux-x86-64.so.2" "$program"
	done
	echo "CC = $PWD/usr/bin/x86_64-linux-gnu-gcc-14" >>kdir/.kernelvariables
}

prepare_custom_kernel() {
	local tree id

	[[ -e $KDIR/include/config/kernel.release ]] || die "KDIR is not a built kernel tree: $KDIR"
	tree=$(realpath "$KDIR")
	id=$(find "$tree" \( -name '*.ko' -o -name bzImage -o -name Module.symvers \) \
		-printf '%p %T@\n' | digest)
	kernel_dir=$cache/linux/custom-$(digest <<<"$tree")
	is_current "$kernel_dir/id" "$id" || rm -f "$kernel_dir/.done"
	cached "$kernel_dir" "taking the kernel from $tree" adopt_kernel "$tree" "$id"
}

# adopt_kernel TREE ID: from a tree that has been built, or from an installed kernel's headers.
adopt_kernel() {
	local release

	release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$1/include/generated/utsrelease.h")
	echo "$release" >release
	echo "$2" >id
	ln -s "$1" kdir
	if [[ -e $1/arch/x86/boot/bzImage ]]; then
		cp "$1/arch/x86/boot/bzImage" vmlinuz
		make -C "$1" INSTALL_MOD_PATH="$PWD" INSTALL_MOD_STRIP=1 modules_install
		mv "lib/modules/$release" modules
	else
		ln -s "/boot/vmlinuz-$release" vmlinuz
		# A copy, because the guest mounts over /lib/modules.
		cp -a "/lib/modules/$release/." modules
		trim_modules modules
	fi
}
