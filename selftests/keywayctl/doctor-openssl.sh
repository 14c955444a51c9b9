#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# keywayctl doctor says whether OpenSSL's settings put the provider to work. That needs no card.

source "$(dirname "$0")/lib.sh"

export OPENSSL_MODULES=$PWD/build/lib/ossl-modules

# expect_finding REGEX SED-SCRIPT: with the manual's settings, changed by the script.
expect_finding() {
	sed -e "s|= /etc/ssl/openssl.cnf|= $tmp/system.cnf|" -e "$2" \
		Documentation/examples/openssl.cnf >"$tmp/openssl.cnf"
	touch "$tmp/system.cnf"
	expect_match "$(OPENSSL_CONF=$tmp/openssl.cnf keywayctl doctor || true)" "$1"
}

the_manuals_settings_are_good() {
	expect_finding "ok +$tmp/openssl.cnf loads the provider and prefers it" ''
}

doing_without_the_provider_is_no_problem() {
	expect_finding 'note +[^ ]+ does not load the provider.* examples/openssl.cnf' '/^keyway =/d'
}

each_mistake_is_named() {
	expect_finding 'PROBLEM +[^ ]+ loads the provider, but does not prefer it' \
		'/^default_prop/d'
	expect_finding "PROBLEM +[^ ]+ leaves the default provider off.*default one" '/^default =/d'
	expect_finding "PROBLEM +[^ ]+ leaves OpenSSL with nothing.*keep the '\?'" \
		's/?provider/provider/'
	expect_finding "PROBLEM +[^ ]+ names the provider.*activate = 1" '/^\[keyway_provider/{n;d}'
	expect_finding 'PROBLEM +OpenSSL cannot apply.*line' 's/^\[keyway_list\]/[keyway_list/'
	expect_finding 'PROBLEM .*(auto or always|cannot apply)' 's/= auto/= sometimes/'
	OPENSSL_MODULES=$tmp expect_finding "PROBLEM .*$tmp/keyway.so" ''
	OPENSSL_CONF=$tmp/missing expect_failure 'PROBLEM +OpenSSL cannot read' keywayctl doctor
}

settings_of_the_system_that_keep_it_from_work_are_named() {
	printf '%s\n' '[openssl_init]' 'alg_section = ours' '[ours]' 'default_properties = ?fips=yes' \
		>"$tmp/system.cnf"
	expect_finding "PROBLEM +[^ ]+ loads the provider, but does not prefer it.*system's" ''
	printf '%s\n' 'openssl_conf = default_conf' '[default_conf]' >"$tmp/system.cnf"
	expect_finding 'PROBLEM +[^ ]+ adds the provider to a section that is not in use' ''
}

run_cases the_manuals_settings_are_good doing_without_the_provider_is_no_problem \
	each_mistake_is_named settings_of_the_system_that_keep_it_from_work_are_named
