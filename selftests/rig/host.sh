#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What scripts/vm promises to its caller.

source "$(dirname "$0")/../lib/test.sh"

vm() {
	scripts/vm --no-load --timeout 200 "$@"
}

refuses() {
	expect_status 2 scripts/vm "${@:2}"
	expect_match "$output" "$1"
}

bad_options_are_refused_by_name() {
	refuses "unknown option '--bogus'" --bogus
	refuses "unknown kernel '5.4'" --kernel 5.4
	refuses "--cards takes a number from 0 to 16" --cards 17
	refuses "--cpus takes a number" --cpus=two
	refuses "--timeout needs a value" --timeout
	refuses "--param takes NAME=V" --param offload
	refuses "--forward takes a number" --forward 80:
	refuses "--debian takes 13" --debian 11
	refuses "--root ram has no room" --servers --root ram
	refuses "names a card" --card 1:engines=2
	refuses "--master-key takes a readable file of exactly 32 bytes" --master-key Makefile
	refuses "needs --master-key" --previous-master-key selftests/fixtures/master.key
	refuses "a command goes after --" true
}

path_with_a_space_is_refused() {
	mkdir "$tmp/a b"
	cp -r Makefile scripts "$tmp/a b"
	expect_failure "path with a space" make -C "$tmp/a b"
	expect_failure "path with a space" "$tmp/a b/scripts/vm" -- true
}

a_copied_checkout_builds_its_own_modules() {
	mkdir -p "$tmp/old/selftests"
	cp -r Kbuild kernel scripts uapi "$tmp/old"
	cp -r selftests/module "$tmp/old/selftests"
	# The first source fails, which saves building the rest.
	echo '#error in the original' >"$tmp/old/kernel/main.c"
	expect_failure "in the original" "$tmp/old/scripts/setup" modules
	cp -a "$tmp/old" "$tmp/new"
	echo '#error in the copy' >"$tmp/new/kernel/main.c"
	expect_failure "in the copy" "$tmp/new/scripts/setup" modules
}

# One boot, because each takes seconds.
arguments_streams_files_and_status_pass_unchanged() {
	# shellcheck disable=SC2016
	local arguments=('two words' "it's" '"$HOME" `id` \ *' '' $'line\nbreak') status=0 kept

	kept=$(mktemp -p build)
	defer rm "$kept"
	# shellcheck disable=SC2016
	KEYWAY_NOTE="a 'b'" vm -- bash -c '
		printf "<%s>" "$PWD" "$KEYWAY_NOTE" "${@:3}"
		cat /bin/bash
		echo complaint >/dev/stderr
		echo kept >"$1"
		echo lost >"$2"
		sleep 1000 &
		exit 42' - "$kept" "$tmp/lost" "${arguments[@]}" >"$tmp/out" 2>"$tmp/err" || status=$?

	expect_eq "$status" 42
	printf '<%s>' "$(pwd -P)" "a 'b'" "${arguments[@]}" | cat - /bin/bash | cmp - "$tmp/out"
	grep -qx complaint "$tmp/err"
	expect_eq "$(<"$kept")" kept
	[[ ! -e $tmp/lost ]] || fail "the guest wrote outside build/"
}

time_out_fails_the_run() {
	expect_status 124 vm --timeout 2 -- sleep 1000
	expect_match "$output" "timed out after 2 seconds"
}

kernel_warning_fails_a_command_that_succeeded() {
	mkdir "$tmp/module"
	echo 'obj-m := warn.o' >"$tmp/module/Kbuild"
	cat >"$tmp/module/warn.c" <<-'EOF'
		#include <linux/module.h>
		static int __init warn(void) { WARN(1, "on purpose"); return 0; }
		module_init(warn);
		MODULE_LICENSE("GPL");
	EOF
	make -s -C "$(scripts/vm --kdir)" M="$tmp/module" modules &>"$tmp/log" || fail "$(<"$tmp/log")"
	expect_status 125 vm -- insmod "$tmp/module/warn.ko"
	expect_match "$output" "on purpose.*the kernel reported a problem"
}

qemu_failure_is_reported() {
	expect_status 125 vm --qemu-arg -device --qemu-arg no-such-device -- true
	expect_match "$output" "no-such-device.*QEMU failed"
}

# They share one shell, where the later would silently replace the earlier.
no_two_functions_of_the_rig_have_one_name() {
	expect_eq "$(grep -hoE '^\w+\(\)' scripts/vm scripts/rig/*.sh | sort | uniq -d)" ''
}

run_cases bad_options_are_refused_by_name \
	no_two_functions_of_the_rig_have_one_name \
	path_with_a_space_is_refused \
	a_copied_checkout_builds_its_own_modules \
	arguments_streams_files_and_status_pass_unchanged \
	time_out_fails_the_run \
	kernel_warning_fails_a_command_that_succeeded \
	qemu_failure_is_reported
