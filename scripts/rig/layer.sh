# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Layers: the /usr of some Debian packages, which a guest sees on top of the host's. They are only
# unpacked, so the host gains no service, and can lend a guest a newer release than its own.

# The servers, and those of their libraries that a host may lack.
declare -A layer_packages=(
	[bookworm]='nginx apache2-bin haproxy libapr1 libaprutil1 liblua5.3-0 libopentracing1
		libopentracing-c-wrapper0'
	[trixie]='nginx apache2-bin haproxy libapr1t64 libaprutil1t64 liblua5.4-0 libopentracing1
		libopentracing-c-wrapper0t64 libjemalloc2'
)
# OpenSSL 3.5, and the libraries that are too old in Debian 12. Its programs also run with these.
layer_packages[trixie]+=' openssl openssl-provider-legacy libssl3t64 libssl-dev
	libc6 libcrypt1 libgcc-s1 libpcre2-8-0 libstdc++6 libzstd1 zlib1g'

# What SUITE+stock adds, with the libraries that these need.
stock_packages='curl openssh-client openssh-server openvpn python3-cffi-backend
	python3-cryptography python3-minimal systemd'
declare -A stock_versions=(
	[bookworm]='postgresql-15 postgresql-client-15 python3.11-minimal libpython3.11-stdlib'
	[trixie]='postgresql-17 postgresql-client-17 python3.13-minimal libpython3.13-stdlib'
)

# What trixie+clients adds to that, for the manual's recipes. Only the backports have Ed25519 and
# ML-DSA over PKCS#11.
client_packages='bind9-libs bind9-utils opensc opensc-pkcs11 openjdk-21-jdk-headless
	openjdk-21-jre-headless'
backported_packages='openssh-common openssh-client openssh-server pkcs11-provider'

host_suite() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release | grep . || echo unknown
}

# prepare_layer SUITE[+stock|+clients]: sets $layer_dir.
prepare_layer() {
	local suite=${1%+*} stock='' backports=''
	local packages=${layer_packages[$suite]:-}

	[[ $packages ]] || die "the servers need a host with Debian 12 or 13"
	[[ $1 == "$suite" ]] || stock="$stock_packages ${stock_versions[$suite]}"
	[[ $1 != *+clients ]] || stock+=" $client_packages" backports=$backported_packages
	layer_dir=$cache/layers/$1-$(digest <<<"$packages$stock$backports")
	cached "$layer_dir" "fetching the servers of Debian $1" \
		fetch_layer "$suite" "$packages" "$stock" "$backports"
}

# library_packages_for SUITE PACKAGE...: but not the large ones behind PostgreSQL's JIT and Perl.
library_packages_for() {
	suite_apt "$1" get install --simulate --no-install-recommends "${@:2}" |
		awk '$1 == "Inst" && $2 ~ /^z?lib/ && $2 !~ /llvm|z3|perl|-(bin|l10n|modules)$/ {
			print $2
		}'
}

# fetch_layer SUITE PACKAGES STOCK-PACKAGES BACKPORTS
# shellcheck disable=SC2086 # lists
fetch_layer() {
	local libraries=''

	[[ -z $3 ]] || libraries=$(library_packages_for "$1" $3)
	unpack_packages "$1" $2 $3 $libraries
	if [[ $4 ]]; then
		rm -r usr/share/doc
		unpack_packages "$1+$1-backports" $4
		# Java cannot start without its settings, so a test may copy them.
		mkdir usr/share/layer && mv etc usr/share/layer
	fi
	# A folder /lib would hide the host's link, and /etc is the host's to set.
	[[ ! -d lib ]] || cp -a --remove-destination lib usr
	find . -mindepth 1 -maxdepth 1 ! -name usr -exec rm -r {} +
}
