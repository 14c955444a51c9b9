#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: mutations.sh headers|builds
# The guard fails when a copy of the source is given a breaking change, and passes an addition.

source "$(dirname "$0")/../lib/test.sh"

copy_source() {
	mkdir "$tmp/selftests"
	cp -a Kbuild Makefile kernel libuser qemu-device scripts uapi "$tmp"
	cp -a selftests/compat "$tmp/selftests"
	cd "$tmp"
}

# mutate FILE SED-SCRIPT
mutate() {
	sed -E -i.old "$2" "$1"
	! cmp -s "$1" "$1.old" || fail "'$2' changes nothing in $1"
	rm "$1.old"
}

# expect_report VERDICT FACT...: each FACT starts a line of $output.
expect_report() {
	local fact

	for fact in "${@:2}"; do
		[[ $'\n'$output == *$'\n'"$1: $fact"* ]] || fail "'$fact' is not $1 in: $output"
	done
}

# expect_broken PART FACT...
expect_broken() {
	expect_status 1 selftests/compat/abi check "$1"
	expect_report broken "${@:2}"
}

changed_layouts_are_caught() {
	copy_source
	mutate uapi/keyway_dev.h 's/__u32 max_keys;/__u32 swap;/; s/__u32 max_bytes;/__u32 max_keys;/
		s/__u32 swap;/__u32 max_bytes;/'
	mutate uapi/keyway_dev.h 's/__u8 reserved\[6\]/__u8 reserved[14]/'
	mutate uapi/keyway_dev.h 's/__s32 timeout_ms/__u32 timeout_ms/'
	mutate uapi/keyway_card.h 's/__le16 salt_length/__be16 salt_length/'
	mutate uapi/keyway_alg.h 's/g_length/generator_length/'
	mutate uapi/keyway_sealed.h 's/salt\[32\]/salt[16], reserved2[16]/'
	mutate libuser/lib/keyway.h 's/uint64_t reserved\[4\]/uint64_t reserved[5]/'
	expect_broken headers "struct kw_dev_info.max_keys at 24" "struct kw_dev_request has" \
		"constant KW_IOC_RUN" "struct kw_dev_collect.timeout_ms" \
		"struct kw_rsa_params.salt_length" "struct kw_alg_dh_key.g_length" \
		"struct kw_sealed_header.salt" "struct keyway_request has"
}

changed_constants_are_caught() {
	copy_source
	mutate uapi/keyway_dev.h 's/0x44, __u64/0x54, __u64/'
	mutate uapi/keyway_dev.h 's|"/dev/keyway"|"/dev/keyway0"|'
	mutate uapi/keyway_dev.h 's/(KW_DEV_MAX_KEYS\s+)[0-9]+/\19999/'
	mutate uapi/keyway_card.h 's/^\tKW_RSA_D,/\tKW_RSA_INSERTED,\n&/'
	mutate uapi/keyway_card.h 's/0x1000 \+ 0x40/0x1000 + 0x80/'
	mutate uapi/keyway_alg.h '/define KW_ALG_VERIFIED/d'
	mutate libuser/lib/keyway.h 's/KEYWAY_AES_GCM = 16/KEYWAY_AES_GCM = 5/'
	expect_broken headers "constant "{KW_IOC_FREE_KEY,KW_DEV_PATH,KW_DEV_MAX_KEYS,KW_RSA_QINV} \
		"constant "{'KW_REG_QUEUE(1)',KW_ALG_VERIFIED,KEYWAY_AES_GCM}
}

changed_prototypes_are_caught_and_not_recorded() {
	copy_source
	mutate libuser/lib/keyway.h 's/^size_t (keyway_key_size)/int \1/'
	mutate libuser/lib/keyway.h 's/(keyway_queue_fd\([^)]*)/\1, int flags/'
	mutate libuser/lib/keyway.h 's/(keyway_aead_close\(struct keyway_)aead/\1cipher/'
	expect_broken headers "prototype keyway_"{key_size,queue_fd,aead_close}
	expect_status 1 selftests/compat/abi record headers
	cmp {.,"$OLDPWD"}/selftests/compat/baseline/headers
}

additions_pass_and_are_guarded_once_recorded() {
	copy_source
	mutate uapi/keyway_dev.h 's/__u8 reserved\[6\];/__u16 added;\n__u8 reserved[4];/'
	mutate uapi/keyway_dev.h 's/__u32 latency_us;/union { __u32 latency_us; __u32 alias; };/'
	mutate uapi/keyway_dev.h 's/(KW_DEV_VERSION\s+)[0-9]+/\1100/'
	mutate uapi/keyway_dev.h 's/^#endif/#define KW_IOC_ADDED _IO(KW_IOC_TYPE, 0x7f)\n&/'
	mutate uapi/keyway_card.h 's/^\tKW_DH_PRIVATE,/&\nKW_DH_ADDED,/'
	mutate libuser/lib/keyway.h 's/^struct keyway_queue;/&\nint keyway_added(void);/'
	echo 'struct kw_added { int member; };' >uapi/keyway_added.h
	expect_status 0 selftests/compat/abi check headers
	expect_report new "struct kw_dev_request.added" "struct kw_dev_result.alias" \
		"constant "{'KW_DEV_VERSION >= 100',KW_IOC_ADDED,KW_DH_ADDED} \
		"prototype keyway_added" "struct kw_added has 4 bytes"

	expect_status 0 selftests/compat/abi record headers
	rm uapi/keyway_added.h
	expect_broken headers "struct kw_added.member"
}

lost_symbols_are_caught() {
	copy_source
	mutate libuser/lib/libkeyway.map 's/KEYWAY_1\.0/KEYWAY_0.9/'
	mutate libuser/lib/build.mk 's/-soname,libkeyway\.so\.1/-soname,libkeyway.so/'
	mutate libuser/pkcs11/module.map 's/C_GetFunctionList/C_Initialize/'
	echo "lib/ossl-modules/keyway.so.cflags += -DOSSL_provider_init=renamed" \
		>>libuser/provider/build.mk
	CFLAGS=-O0 expect_broken libraries "libkeyway.so: "{soname,'func keyway_open@KEYWAY_1.0'} \
		"keyway-pkcs11.so: func C_GetFunctionList" \
		"ossl-modules/keyway.so: func OSSL_provider_init"
}

changed_sysfs_files_and_parameters_are_caught() {
	local card=/sys/class/keyway/keyway0

	copy_source
	mutate kernel/card/sysfs.c 's/KW_STAT\(replayed,/KW_STAT(repeated,/'
	mutate kernel/card/sysfs.c 's/"0x%08x/"%u/'
	mutate kernel/route/sysfs_driver.c 's/"thresholds"/"limits"/'
	mutate kernel/card/health.c 's/(module_param\(fault_limit, uint), 0644/\1, 0444/'
	mutate kernel/algif/main.c 's/module_param\(gid,/module_param_named(group, gid,/'
	CFLAGS=-O0 expect_broken driver "$card/"{stats/replayed,capabilities} \
		/sys/bus/pci/drivers/keyway/thresholds/xts_single \
		"/sys/module/keyway/parameters/fault_limit takes writes" \
		/sys/module/algif_keyway/parameters/gid
	expect_report new "$card/stats/repeated"
}

changed_properties_are_caught() {
	copy_source
	mutate qemu-device/qemu/pci.c 's/(SETTING\("rsa)-rate"/\1-limit"/'
	mutate qemu-device/core/card.h 's/(DEFAULT_QUEUE_PAIRS) 32/\1 16/'
	expect_broken qemu "property rsa-rate is" "property queue-pairs starts as 32"
	expect_report new "property rsa-limit"
}

case ${1:-} in
headers)
	run_cases changed_layouts_are_caught changed_constants_are_caught \
		changed_prototypes_are_caught_and_not_recorded \
		additions_pass_and_are_guarded_once_recorded
	;;
builds)
	run_cases lost_symbols_are_caught changed_sysfs_files_and_parameters_are_caught \
		changed_properties_are_caught
	;;
*) fail "usage: $0 headers|builds" ;;
esac
