#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The boot after seal-root.sh.

source "$(dirname "$0")/lib.sh"

the_root_has_a_sealed_key_and_is_whole() {
	expect_match "$(cryptsetup status "$(findmnt -no SOURCE /)")" 'LUKS2.*paes-xts-plain64'
	expect_work bulk 1024 dpkg --verify keyway-tools libc6 systemd
}

run_cases the_root_has_a_sealed_key_and_is_whole
