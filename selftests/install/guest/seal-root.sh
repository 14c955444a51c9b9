#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# After install.sh: the manual's steps convert the root volume while it is in use.

source "$(dirname "$0")/lib.sh"

the_initramfs_has_the_driver() {
	follow_recipe paes-boot
}

the_root_is_converted() {
	cd "$tmp"
	bash -exc "$(recipe_text paes-convert |
		sed 's|/dev/vdb|/dev/vda --key-file /etc/root.key --pbkdf pbkdf2 --iter-time 1|')"
	expect_match "$(cryptsetup status root)" paes-xts-plain64
}

run_cases the_initramfs_has_the_driver the_root_is_converted
