#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make deb" gives packages in which lintian finds nothing.

source "$(dirname "$0")/../lib/test.sh"

the_packages_build() {
	make -s deb
	expect_eq "$(basename -a build/*keyway*.deb | cut -d_ -f1 | LC_ALL=C sort | xargs)" \
		'keyway-dkms keyway-pkcs11 keyway-provider keyway-tools keywayd libkeyway-dev libkeyway1'
}

lintian_finds_no_error_and_no_warning() {
	scripts/setup packages selftests/install/debian.packages
	lintian --fail-on error,warning build/keyway_*.changes
}

unset LD_LIBRARY_PATH
run_cases the_packages_build lintian_finds_no_error_and_no_warning
