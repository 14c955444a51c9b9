#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The first boot: the packages go in.

source "$(dirname "$0")/lib.sh"

openssl_settings() {
	find /etc/ssl /usr/lib/ssl -type f -exec sha256sum {} + | sort
	openssl list -providers
}

the_manuals_commands_install_it() {
	mkdir "$NOTES"
	openssl_settings >"$NOTES/openssl"
	system_files >"$tmp/before"
	expect_status 1 grep -i keyway "$tmp/before"
	follow_recipe install
	system_files | comm -13 "$tmp/before" - >"$NOTES/added"
	our_algorithms | tee "$NOTES/algorithms"
	expect_match "$(<"$NOTES/algorithms")" 'xts-aes-keyway passed fallback'
}

dkms_has_built_and_signed_both_modules() {
	expect_match "$(dkms status keyway)" "$(uname -r).*: installed"
	expect_eq "$(modinfo -n keyway algif_keyway | grep -c /updates/dkms/)" 2
	expect_eq "$(modinfo -F signer keyway algif_keyway | grep -c DKMS)" 2
	[[ -s /var/lib/dkms/mok.pub ]] || fail "the key is not where the manual says"
}

the_group_has_the_device_with_no_reboot() {
	udevadm settle
	expect_eq "$(stat -c '%U %G %a' /dev/keyway)" 'root keyway 660'
}

openssls_settings_are_unchanged() {
	openssl_settings | diff "$NOTES/openssl" -
}

the_initramfs_has_the_driver() {
	initramfs_files | grep /updates/dkms/keyway.ko
}

run_cases the_manuals_commands_install_it dkms_has_built_and_signed_both_modules \
	the_group_has_the_device_with_no_reboot openssls_settings_are_unchanged \
	the_initramfs_has_the_driver
