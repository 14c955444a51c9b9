# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every part of set-up, for the scripts that need it.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
source "$rig/debian.sh"
source "$rig/layer.sh"
source "$rig/libcrypto.sh"
source "$rig/qemu.sh"
source "$rig/vfio-user.sh"
source "$rig/kernel.sh"
source "$rig/kernel-source.sh"
source "$rig/modules.sh"

prepare_host() {
	[[ $HOSTTYPE == x86_64 ]] || die "the rig needs an x86-64 machine"
	install_packages "$rig/packages"
}

# prepare_programs GOAL: user space, by a goal of the Makefile.
prepare_programs() {
	locked "$build/programs" make -s -C "$top" -j "$(nproc)" "$1" >&2 ||
		die "the programs do not build"
}
