# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What comes from the kernel's source: its test harness, checkpatch, and the debug kernel.

kernel_source=$cache/linux-source
export KEYWAY_KSELFTEST_DIR=$cache/kselftest

fetch_kernel_source() {
	cached "$kernel_source" "fetching the source of Linux 6.12" \
		unpack_packages bookworm linux-source-6.12
}

# extract_kernel_source [TAR-ARG...]: into the current folder.
extract_kernel_source() {
	xz -dc -T0 "$kernel_source/usr/src/linux-source-6.12.tar.xz" | tar -x "$@"
}

prepare_kselftest() {
	[[ ! -e $KEYWAY_KSELFTEST_DIR/.done ]] || return 0
	fetch_kernel_source
	cached "$KEYWAY_KSELFTEST_DIR" "taking the test harness and checkpatch from it" \
		extract_kernel_source --wildcards \
		--transform 's,.*/\(selftests/kselftest\|selftests\|scripts\)/,,' \
		'*/tools/testing/selftests/'{kselftest.h,kselftest_harness.h,net/tls.c} \
		'*/tools/testing/selftests/kselftest/ktap_helpers.sh' \
		'linux-source-6.12/scripts/'{checkpatch.pl,spelling.txt,const_structs.checkpatch}
}

prepare_debug_kernel() {
	local tree=$cache/debug id

	id=$(grep ^CONFIG "$rig/debug.config" | sort | digest)
	[[ -e $kernel_dir/.done ]] && is_current "$kernel_dir/id" "$id" && return
	install_packages "$rig/debug.packages"
	[[ -e $tree/src/.done ]] || fetch_kernel_source
	cached "$tree/src" "unpacking the source of Linux 6.12" \
		extract_kernel_source --strip-components=1
	locked "$tree/build" build_debug_kernel
}

# The build tree stays, so an interrupted build goes on from where it stopped.
build_debug_kernel() {
	local make=(make -C "$tree/src" O="$tree/build" -j "$(nproc)")

	if ! is_current "$kernel_dir/id" "$id"; then
		excuse_hot_plug_lock
		step "configuring the debug kernel" configure_debug_kernel
		step "building the debug kernel (about 25 CPU-minutes the first time)" \
			"${make[@]}" bzImage modules
		rm -f "$kernel_dir/.done"
	fi
	cached "$kernel_dir" "keeping the debug kernel" adopt_kernel "$tree/build" "$id"
}

# Linux's pciehp takes its reset_lock and the PCI rescan lock in both orders on every hot-plug,
# whatever the device. That report would fail the run and switch lockdep off for our own locks.
excuse_hot_plug_lock() {
	local file=$tree/src/drivers/pci/hotplug/pciehp_hpc.c

	grep -q novalidate "$file" ||
		sed -i 's/^\tinit_rwsem\((&ctrl->reset_lock);\)/&\n\tlockdep_set_novalidate_class\1/' "$file"
}

# Kconfig silently drops an option whose dependencies are not met.
configure_debug_kernel() {
	"${make[@]}" KCONFIG_ALLCONFIG="$rig/debug.config" alldefconfig
	if grep '^CONFIG.*[^n]$' "$rig/debug.config" | grep -vxFf "$tree/build/.config"; then
		die "the options above did not take"
	fi
}
