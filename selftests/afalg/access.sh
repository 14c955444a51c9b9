#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Who may reach the card through algif_keyway, as one of libkeyway's examples finds it.

source "$(dirname "$0")/../lib/test.sh"

export KEYWAY_TRANSPORT=afalg
example=build/selftests/libkeyway/example
group_parameter=/sys/module/algif_keyway/parameters/gid
unreachable="this kernel's AF_ALG cannot reach the card"

# agrees [WRAPPER...]
agrees() {
	expect_offload 4 expect_status 0 "$@" "$example-agree"
	expect_match "$output" '^[0-9a-f]{64}'
	expect_eq "${output:65}" "${output:0:64}" "the second secret"
}

allow_group() {
	defer sh -c "echo -1 >$group_parameter"
	echo "$1" >"$group_parameter"
}

# as_user GROUP COMMAND...: as an ordinary user who is also in GROUP.
as_user() {
	setpriv --reuid 1000 --regid 1000 --groups "$1" "${@:2}"
}

only_root_may_bind_by_default() {
	agrees
	expect_failure 'no permission' as_user 0 "$example-agree"
}

only_the_named_group_may_bind() {
	allow_group 4242
	agrees as_user 4242
	expect_failure 'no permission' as_user 4243 "$example-agree"
}

ids_in_a_user_namespace_count_for_nothing() {
	allow_group 4242
	expect_failure 'no permission' \
		as_user 4243 unshare --map-user=0 --map-group=4242 "$example-agree"
	agrees as_user 4242 unshare --map-root-user
}

the_kernels_restriction_is_respected() {
	local setting=/proc/sys/crypto/af_alg_restrict

	[[ -e $setting ]] || skip "this kernel has no af_alg_restrict"
	defer sh -c "echo $(<"$setting") >$setting"
	echo 2 >"$setting"
	expect_failure "$unreachable" "$example-agree"
}

the_socket_module_loads_on_demand_or_is_named() {
	defer modprobe algif_keyway
	rmmod algif_keyway
	agrees

	rmmod algif_keyway
	defer rm /run/modprobe.d/no-algif.conf
	echo 'blacklist algif_keyway' >/run/modprobe.d/no-algif.conf
	expect_failure 'the algif_keyway module is not loaded' "$example-agree"
}

run_cases only_root_may_bind_by_default only_the_named_group_may_bind \
	ids_in_a_user_namespace_count_for_nothing the_kernels_restriction_is_respected \
	the_socket_module_loads_on_demand_or_is_named
