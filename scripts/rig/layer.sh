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

host_suite() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release | grep . || echo unknown
}

# prepare_layer SUITE: sets $layer_dir.
prepare_layer() {
	local packages=${layer_packages[$1]:-}

	[[ $packages ]] || die "the servers need a host with Debian 12 or 13"
	layer_dir=$cache/layers/$1-$(digest <<<"$packages")
	# shellcheck disable=SC2086 # a list
	cached "$layer_dir" "fetching the servers of Debian $1" fetch_layer "$1" $packages
}

fetch_layer() {
	unpack_packages "$@"
	# A folder /lib would hide the host's link, and /etc is the host's to set.
	find . -mindepth 1 -maxdepth 1 ! -name usr -exec rm -r {} +
}
