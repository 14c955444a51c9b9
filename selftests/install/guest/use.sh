#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The second boot: the card works with no help, and so do the manual's recipes.

source "$(dirname "$0")/lib.sh"

the_driver_has_loaded_by_itself_with_every_fallback() {
	expect_eq "$(</sys/class/keyway/keyway0/state)" online
	our_algorithms | diff "$NOTES/algorithms" -
	keywayctl doctor
}

the_encrypted_root_is_on_the_card() {
	expect_match "$(cryptsetup status "$(findmnt -no SOURCE /)")" 'LUKS2.*aes-xts-plain64'
	expect_work bulk 1024 dd if=/dev/mapper/root of=/dev/null bs=64k count=128 iflag=direct
}

an_outside_program_builds_and_runs_for_the_group_alone() {
	local compiler flags transport

	cd "$tmp"
	read -ra flags < <(pkg-config --cflags --libs libkeyway)
	# The only compiler is the one that the kernel's headers brought.
	compiler=$(compgen -G '/usr/bin/gcc-[0-9]*')
	"$compiler" /usr/share/doc/libkeyway-dev/examples/agree.c "${flags[@]}" -o agree
	usermod -aG keyway member
	# So that the member's own bind has to load it.
	modprobe -r algif_keyway
	for transport in afalg dev; do
		export KEYWAY_TRANSPORT=$transport
		expect_work pubkey 4 runuser -u member ./agree
		expect_failure '^agree: .*permission' runuser -u outsider ./agree
	done
}

p11_kit_finds_the_module() {
	expect_match "$(p11-kit list-modules)" 'keyway-pkcs11.so.*library-description: Keyway'
}

# Under offload=auto, the CPU takes a share when the card's ring is full.
the_luks_recipe_works() {
	expect_work bulk $((TRIAL_SECTORS / 2)) follow_recipe luks "$PASSPHRASE"
	sha256sum /mnt/trial >"$NOTES/trial.sha256"
}

the_recipes_for_all_servers_work() {
	follow_recipe certificate
	follow_recipe openssl
}

the_recipe_works_for() {
	defer systemctl stop "$1"
	defer journalctl -q --no-pager -p warning -u "$1"
	follow_recipe "$1"
	expect_work pubkey "$HANDSHAKES" follow_recipe handshakes
}

nginx_works_without_root() {
	local pid processes

	defer journalctl -q --no-pager -n 10 -u nginx
	follow_recipe nginx-user
	expect_work pubkey "$HANDSHAKES" follow_recipe handshakes
	mapfile -t processes </sys/fs/cgroup/system.slice/nginx.service/cgroup.procs
	expect_eq "${#processes[@]}" 5 'the master and its workers'
	for pid in "${processes[@]}"; do
		expect_eq "$(awk '$1 == "Uid:" { print $2 }' "/proc/$pid/status")" "$(id -u www-data)"
	done
	systemctl reload nginx
	systemctl enable nginx
}

run_cases the_driver_has_loaded_by_itself_with_every_fallback the_encrypted_root_is_on_the_card \
	an_outside_program_builds_and_runs_for_the_group_alone p11_kit_finds_the_module \
	the_luks_recipe_works the_recipes_for_all_servers_work \
	'the_recipe_works_for '{apache2,haproxy,nginx} nginx_works_without_root
