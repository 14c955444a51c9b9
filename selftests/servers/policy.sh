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

a_system_without_the_default_provider_does_not_get_it() {
	use_settings "$1" 'providers = few' '[few]' "${BASE[@]}"
	expect_eq "$(providers)" 'base keyway'
	expect_failure 'unsupported|nitialization error' openssl sha256 /dev/null
}

# OpenSSL's syntax cannot tell this from Debian 13's list, so the recipe and the doctor ask OpenSSL.
a_listed_default_provider_that_is_left_off_is_noticed() {
	local check

	use_settings named "${LIST[@]}" "${BASE[@]}" '[default_sect]'
	expect_failure 'PROBLEM +[^ ]+ turns on the default provider' keywayctl doctor
	check=$(sed -n '/:name: recipe-openssl$/,/&&$/s/&&$//p' Documentation/servers.rst)
	OPENSSL_CONF=$tmp/system.cnf expect_status 1 sh -c "$check"
	use_settings named "${LIST[@]}" '[default_sect]'
	OPENSSL_CONF=$tmp/system.cnf expect_status 0 sh -c "${check:?}"
}

the_default_properties_stay() {
	use_settings "$1" 'alg_section = strict' '[strict]' 'default_properties = fips=yes'
	expect_failure 'unsupported|nitialization error' openssl sha256 /dev/null
}

run_cases {the_tls_policy_stays,the_list_of_providers_stays,the_default_properties_stay}\ {named,included} \
	a_system_without_the_default_provider_does_not_get_it\ {named,included} \
	a_listed_default_provider_that_is_left_off_is_noticed
