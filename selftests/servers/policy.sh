#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's openssl.cnf adds the provider to the system's settings, and takes nothing from them.

source "$(dirname "$0")/../lib/test.sh"

export OPENSSL_MODULES=$PWD/build/lib/ossl-modules

readonly POLICY=('ssl_conf = tls' '[tls]' 'system_default = tls_policy' '[tls_policy]'
	'CipherString = ECDHE-RSA-AES256-GCM-SHA384' 'Ciphersuites = TLS_AES_256_GCM_SHA384')

# use_settings named|included LINE...: the LINEs follow the start of the system's main section.
use_settings() {
	sed "s|= /etc/ssl/openssl.cnf|= $tmp/system.cnf|" Documentation/examples/openssl.cnf \
		>"$tmp/keyway.cnf"
	printf '%s\n' 'openssl_conf = openssl_init' '[openssl_init]' "${@:2}" >"$tmp/system.cnf"
	export OPENSSL_CONF=$tmp/keyway.cnf
	[[ $1 == included ]] || return 0
	echo ".include $tmp/keyway.cnf" >>"$tmp/system.cnf"
	OPENSSL_CONF=$tmp/system.cnf
}

providers() {
	openssl list -providers | sed -n 's/^  \([a-z]*\)$/\1/p' | sort | xargs
}

expect_preferred() {
	expect_match "$(keywayctl doctor || true)" 'loads the provider and prefers it'
}

the_tls_policy_stays() {
	use_settings "$1" "${POLICY[@]}"
	expect_eq "$(openssl ciphers)" TLS_AES_256_GCM_SHA384:ECDHE-RSA-AES256-GCM-SHA384
	expect_eq "$(providers)" 'default keyway'
	expect_preferred
}

readonly LIST=('providers = provider_sect' '[provider_sect]' 'default = default_sect')
readonly BASE=('base = base_sect' '[base_sect]' 'activate = 1')

# Debian 13's names the default provider, and leaves it to start by itself.
the_list_of_providers_stays() {
	use_settings "$1" "${LIST[@]}" '[default_sect]'
	expect_eq "$(providers)" 'default keyway'
	expect_preferred
	use_settings "$1" "${LIST[@]}" "${BASE[@]}" '[default_sect]' 'activate = 1'
	expect_eq "$(providers)" 'base default keyway'
	expect_preferred
}

expect_no_default() {
	expect_eq "$(providers)" "$1"
	expect_failure 'unsupported|nitializ' openssl genpkey -algorithm RSA -pkeyopt bits:1024
}

# The system's sections may have any name, such as those in OpenSSL's manual.
a_system_without_the_default_provider_does_not_get_it() {
	use_settings "$1" 'providers = providers' '[providers]' "${BASE[@]}"
	expect_no_default 'base keyway'
	use_settings "$1" 'providers = few' '[few]' 'default = default_provider' "${BASE[@]}" \
		'[default_provider]'
	expect_no_default 'base keyway'
}

a_listed_default_provider_that_is_left_off_stays_off() {
	use_settings "$1" "${LIST[@]}" "${BASE[@]}" '[default_sect]'
	expect_no_default 'base keyway'
	expect_failure 'PROBLEM +[^ ]+ leaves the default provider off' keywayctl doctor
	expect_match "$(openssl sha256 -provider default /dev/null)" e3b0c442
	sed -i 's/= auto/= sometimes/' "$tmp/keyway.cnf"
	expect_no_default base
}

the_recipe_stops_where_the_provider_can_do_no_work() {
	local check

	check=$(sed -n '/:name: recipe-openssl$/,/&&$/s/&&$//p' Documentation/servers.rst)
	use_settings named "${LIST[@]}" "${BASE[@]}" '[default_sect]'
	OPENSSL_CONF=$tmp/system.cnf expect_status 1 sh -c "$check"
	use_settings named "${LIST[@]}" '[default_sect]'
	OPENSSL_CONF=$tmp/system.cnf expect_status 0 sh -c "${check:?}"
}

nothing_replaces_a_fips_module_that_fails() {
	use_settings "$1" "${LIST[@]}" 'fips = module' '[module]' "module = $tmp/missing.so" \
		'activate = 1' '[default_sect]'
	expect_no_default keyway
	use_settings "$1" "${LIST[@]}" 'fips = module' '[module]' '[default_sect]'
	expect_eq "$(providers)" 'default keyway'
}

# What it means depends on OpenSSL's version.
activate_0_means_what_it_did() {
	local before

	use_settings named "${LIST[@]}" "${BASE[@]}" '[default_sect]' 'activate = 0'
	before=$(OPENSSL_CONF=$tmp/system.cnf providers)
	expect_eq "$(providers)" "$before keyway"
}

# A program with a libcrypto of its own may look for modules elsewhere.
a_stock_system_works_without_the_module() {
	use_settings "$1" "${LIST[@]}" '[default_sect]'
	expect_eq "$(OPENSSL_MODULES=$tmp providers)" default
}

the_default_properties_stay() {
	use_settings "$1" 'alg_section = algorithms' '[algorithms]' 'default_properties = fips=yes'
	expect_failure 'unsupported|nitialization error' openssl sha256 /dev/null
}

run_cases {the_tls_policy_stays,the_list_of_providers_stays,the_default_properties_stay}\ {named,included} \
	a_system_without_the_default_provider_does_not_get_it\ {named,included} \
	a_listed_default_provider_that_is_left_off_stays_off\ {named,included} \
	nothing_replaces_a_fips_module_that_fails\ {named,included} \
	a_stock_system_works_without_the_module\ {named,included} activate_0_means_what_it_did \
	the_recipe_stops_where_the_provider_can_do_no_work
