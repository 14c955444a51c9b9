# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The initramfs of one boot: busybox, the guest's scripts, and what this boot is asked to do.
# With "--root ram" it is the whole root.

ram_root_programs=(bash cat cp cryptsetup date dd dmsetup env head kmod mkfs.ext4 mktemp openssl
	rm setpci sha256sum sleep stat tail timeout)
ram_root_modules=(brd dm-crypt ext4 loop tls virtio_blk virtio_crypto virtio_net)

make_initramfs() {
	local stage=$run/initramfs

	mkdir -p "$stage"/{dev,run/rig}
	cp "$qemu_tools/usr/bin/busybox" "$rig/guest/main" "$stage/run/rig"
	cp "$rig/guest/init" "$stage"
	add_boot_modules
	write_settings >"$stage/run/rig/settings"
	write_command >"$stage/run/rig/command"
	write_module_options >"$stage/run/rig/modprobe.conf"
	[[ $root == 9p ]] || add_ram_root
	pack_initramfs "$stage" >"$run/initramfs.cpio"
}

# pack_initramfs DIR: prints DIR as an archive, and removes it.
pack_initramfs() {
	chmod -R go+rX "$1"
	(cd "$1" && find . | cpio --quiet -o -H newc -R 0:0)
	rm -rf "$1"
}

# module_files NAME...: the files of these modules and of what they need, in loading order.
module_files() {
	modprobe -C /dev/null -d "${module_dir%/lib/modules/*}" -S "$release" --show-depends -qa "$@" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

# copy_modules DIR NAME...: those files, under names that sort in loading order.
copy_modules() {
	local file count=10

	mkdir "$1"
	for file in $(module_files "${@:2}"); do
		cp "$file" "$1/$((count++))-${file##*/}"
	done
}

add_boot_modules() {
	local modules=(virtio_pci virtio_console)

	[[ $root == ram ]] || modules+=(9pnet_virtio 9p overlay)
	copy_modules "$stage/boot-modules" "${modules[@]}"
}

quote() {
	printf "'%s' " "${@//\'/\'\\\'\'}"
}

write_settings() {
	local name network=${forwards[*]}

	for name in top root layer release module_dir load network interactive; do
		echo "$name=$(quote "${!name}")"
	done
	for name in "${!KEYWAY_@}"; do
		echo "export $name=$(quote "${!name}")"
	done
	echo "export KEYWAY_DAEMON=$daemon KEYWAY_KERNEL=$kernel KEYWAY_VM_STATE=$(quote "$run/state")"
	echo "export TERM=$(quote "${TERM:-dumb}")"
}

write_command() {
	if ((${#command[@]})); then
		echo "exec $(quote "${command[@]}")"
	elif [[ $interactive ]]; then
		echo "stty $(stty size | awk '{ print "rows", $1, "cols", $2 }')"
		echo "PS1='keyway-$kernel:\\w# ' exec bash --norc"
	else
		echo "exec bash -c $(quote "$(cat)")"
	fi
}

write_module_options() {
	local param

	for param in "${params[@]}"; do
		[[ ${param%%=*} == *.* ]] || param=keyway.$param
		echo "options ${param%%.*} ${param#*.}"
	done
}

add_ram_root() {
	local name files=("$top"/{scripts,selftests} "$module_dir"/{modules.*,updates})

	mkdir -p "$stage"/{usr/{bin,sbin,lib,lib64},etc,tmp,var/tmp,proc,sys}
	ln -s usr/{bin,sbin,lib,lib64} "$stage"
	ln -s ../bin/kmod "$stage/usr/sbin/modprobe"
	chmod 1777 "$stage"/{tmp,var/tmp}
	printf '%s\n' root:x:0:0::/run/root:/bin/bash nobody:x:65534:65534::/: >"$stage/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$stage/etc/group"

	# glibc opens libgcc_s only when a thread exits, so ldd does not list it.
	for name in "$build"/{bin,lib,selftests} "$KEYWAY_KSELFTEST_DIR" \
		/usr/lib/x86_64-linux-gnu/{libgcc_s.so.1,ossl-modules} /usr/lib/ssl/openssl.cnf; do
		[[ ! -e $name ]] || files+=("$name")
	done
	mapfile -t -O "${#files[@]}" files < <(type -P "${ram_root_programs[@]}")
	for name in "${extras[@]}"; do
		[[ $name == */* ]] || name=$(type -P "$name") || die "--with: no such program"
		files+=("$(realpath -es "$name")") || die "--with: no such file: $name"
	done
	mapfile -t -O "${#files[@]}" files < <(libraries_of "${files[@]}")
	mapfile -t -O "${#files[@]}" files < <(ram_root_module_files)
	# The card's own tests run only on the host, and are large.
	printf '%s\n' "${files[@]}" | rsync -rLpK --files-from=- --exclude "$build/selftests/device" \
		--exclude "$build/selftests/fuzz" / "$stage"
}

libraries_of() {
	find -L "$@" -type f \( -executable -o -name '*.so*' \) -print0 |
		LD_LIBRARY_PATH=$build/lib xargs -0 ldd 2>/dev/null |
		sed -n 's|^\t[^/]*\(/.*\) (0x.*|\1|p' | sort -u
}

ram_root_module_files() {
	local crypto

	mapfile -t crypto < <(find "$module_dir"/{updates,kernel/{crypto,arch/x86/crypto}} \
		-name '*.ko*' -printf '%f\n' | sed 's/\.ko.*//')
	module_files "${ram_root_modules[@]}" "${crypto[@]}"
}
