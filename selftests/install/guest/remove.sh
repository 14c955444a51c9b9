#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The third boot: the packages go, while they are in use.

source "$(dirname "$0")/lib.sh"

nginx_has_come_up_on_the_card() {
	expect_work pubkey "$HANDSHAKES" follow_recipe handshakes
}

an_open_volume_outlasts_the_packages() {
	mount_data
	systemctl disable --now nginx
	follow_recipe no-provider
	follow_recipe purge
	expect_work bulk $((TRIAL_SECTORS / 2)) check_data
}

no_file_is_left() {
	system_files >"$tmp/files"
	expect_status 1 grep -i keyway "$tmp/files"
	grep -q /usr/bin/keywayctl "$NOTES/added"
	# The signing key is DKMS's own, for all of its modules.
	expect_eq "$(comm -12 "$NOTES/added" "$tmp/files" | grep -v '^/var/lib/dkms/mok\.')" ''
}

nothing_remembers_it() {
	initramfs_files >"$tmp/initramfs"
	expect_status 1 grep keyway "$tmp/initramfs" /etc/{group,gshadow,ld.so.cache} \
		/var/lib/dpkg/status "/lib/modules/$(uname -r)"/modules.{dep,alias}
	expect_eq "$(stat -c %G /dev/keyway)" root
}

run_cases nginx_has_come_up_on_the_card an_open_volume_outlasts_the_packages no_file_is_left \
	nothing_remembers_it
