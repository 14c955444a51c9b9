#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The package, in a new Debian 13 under systemd, serves a libvirt domain as the manual says.

source "$(dirname "$0")/../lib/test.sh"
source selftests/install/recipe.sh

readonly ROOT=$PWD/build/daemon-host SERIAL=$PWD/build/daemon-host/var/lib/libvirt/qemu/serial

# with_rig COMMAND...: the rig's functions, kept out of this shell.
with_rig() {
	bash -c 'source scripts/rig/setup.sh
		source "$rig/initramfs.sh"
		source selftests/daemon/lib/tiny-guest.sh
		"$@"' setup "$@"
}

inside() {
	nsenter --all --target "$(<"$ROOT.pid")" env -i PATH=/usr/sbin:/usr/bin "$@"
}

# The root shares this machine's network only while apt runs, and starts no service meanwhile.
a_new_debian_13_takes_the_package() {
	scripts/setup packages selftests/daemon/package.packages
	# Not into build/, from where another suite may be installing.
	scripts/deb "$ROOT.debs"
	apt-config dump | grep -E '^Acquire::(https?::Proxy|Check-)' >"$tmp/apt.conf" || true
	with_rig suite_sources trixie+trixie-backports | mmdebstrap --quiet --variant=apt \
		--include=dbus,systemd-sysv --aptopt="$tmp/apt.conf" trixie "$ROOT" -
	printf '%s\n' 'APT::Install-Recommends false;' 'APT::Get::Assume-Yes true;' \
		'DPkg::Options:: --force-unsafe-io;' >"$ROOT/etc/apt/apt.conf.d/lean"
	cp /etc/hosts "$ROOT/etc"
	cp "$ROOT.debs"/keywayd_*.deb "$ROOT/root"
	recipe_shell=(systemd-nspawn --quiet --register=no --keep-unit --pipe -D "$ROOT" --chdir /root
		-E DEBIAN_FRONTEND=noninteractive bash)
	follow_recipe host-install >"$tmp/log" 2>&1 || fail "$(tail -n 30 "$tmp/log")"
}

has_booted() {
	pgrep -x -P "$(<"$ROOT.nspawn")" systemd >"$ROOT.pid" &&
		[[ $(inside systemctl is-system-running 2>&1) =~ ^(running|degraded)$ ]]
}

# In a container, libvirt can have no namespace, cgroup or extended attribute of its own.
it_boots() {
	printf '%s\n' 'namespaces = []' 'cgroup_controllers = []' 'remember_owner = 0' 'max_core = 0' \
		>>"$ROOT/etc/libvirt/qemu.conf"
	SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 systemd-nspawn --quiet --register=no --keep-unit \
		--private-network --system-call-filter=@memlock --console=passive --boot -D "$ROOT" \
		&>"$ROOT.log" </dev/null &
	echo $! >"$ROOT.nspawn"
	wait_until 120 has_booted
}

one_command_makes_a_card_whose_key_qemu_cannot_read() {
	local as_qemu=(inside setpriv --reuid libvirt-qemu --regid libvirt-qemu --init-groups)

	follow_recipe host-card >"$ROOT.advice"
	expect_eq "$(inside stat -c '%a %U %G' /run/keywayd/web/socket)" "660 keywayd-web libvirt-qemu"
	expect_failure "Permission denied" "${as_qemu[@]}" cat /etc/keywayd/web/master.key
	expect_eq "$(inside ps -C keywayd -o user:20= | xargs)" "keywayd-web keywayd-web"
	expect_failure "exists" inside keywayd-card create web
}

# says REGEX: of the verdict after next.
says() {
	local seen

	seen=$(grep -c '"usable"' "$SERIAL" || true)
	wait_until 240 has_verdicts $((seen + 2))
	expect_match "$(grep '"usable"' "$SERIAL" | tail -n 1)" "$1"
}

has_verdicts() {
	(($(grep -cs '"usable"' "$SERIAL") >= $1))
}

a_libvirt_domain_gets_the_card() {
	with_rig make_tiny_guest "$ROOT/srv/guest"
	cat >"$ROOT/root/web.xml" <<-END
		<domain type='qemu'>
		<name>web</name> <memory unit='MiB'>256</memory> <features><acpi/></features>
		<os>
		<type arch='x86_64' machine='q35'>hvm</type>
		<kernel>/srv/guest/vmlinuz</kernel> <initrd>/srv/guest/initrd</initrd>
		<cmdline>console=ttyS0 quiet no_timer_check cryptomgr.notests=1</cmdline>
		</os>
		<devices><serial type='file'><source path='${SERIAL#"$ROOT"}'/></serial></devices>
		$(sed '1,/^For libvirt/d' "$ROOT.advice")
		</domain>
	END
	inside virsh define /root/web.xml
	follow_recipe host-start
	says '"usable": ?true'
	expect_match "$(inside journalctl -u keywayd@web -o cat)" '"event":"generate"'
}

it_survives_a_reboot_an_upgrade_and_a_rotation() {
	local link

	inside virsh reset web
	wait_until 240 has_generated 2
	says '"usable": ?true'
	link=$(inside systemctl show -P MainPID keywayd@web)
	inside dpkg -i /root/"$(basename "$ROOT"/root/keywayd_*.deb)" >/dev/null
	follow_recipe host-rotate
	says '"usable": ?true'
	expect_eq "$(inside journalctl -u keywayd@web -o cat | grep -c '^keywayd: reloaded')" 2 reloads
	expect_eq "$(inside systemctl show -P MainPID keywayd@web)" "$link" "the link's process"
	expect_eq "$(grep -c '"usable": \?false' "$SERIAL" || true)" 0 "moments without the key"
	expect_failure "not finished" inside keywayd-card rotate web
	echo 'queue-depth = 4' >>"$ROOT/etc/keywayd/web/keywayd.conf"
	expect_failure "the old key stays" inside keywayd-card retire web
	[[ -s $ROOT/etc/keywayd/web/previous.key ]]
	sed -i '$d' "$ROOT/etc/keywayd/web/keywayd.conf"
}

has_generated() {
	(($(grep -c 'sealed under master key' "$SERIAL") >= $1))
}

the_card_comes_back_after_a_restart_of_the_daemon() {
	inside systemctl restart keywayd@web
	wait_until 240 grep -q '"usable": \?false' "$SERIAL"
	follow_recipe host-replug
	wait_until 240 last_verdict_is true
}

last_verdict_is() {
	[[ $(grep '"usable"' "$SERIAL" | tail -n 1) =~ \"usable\":\ ?$1 ]]
}

retiring_the_old_master_key_stops_a_key_that_was_not_resealed() {
	follow_recipe host-retire
	wait_until 240 last_verdict_is false
	expect_match "$(cat "$ROOT"/var/lib/keywayd/web/keywayd-web.prom)" 'event="generate"'
}

removing_the_package_stops_the_card_and_keeps_its_key() {
	inside virsh destroy web
	inside dpkg --purge keywayd >/dev/null
	expect_failure "" inside pgrep keyway
	[[ -s $ROOT/etc/keywayd/web/master.key ]] || fail "the master key is gone"
}

clean_up() {
	if [[ -s $ROOT.pid ]] && kill -KILL "$(<"$ROOT.pid")"; then
		timeout 30 tail -f -s 0.1 --pid "$(<"$ROOT.nspawn")" /dev/null
	fi
	rm -rf --one-file-system "$ROOT" "$ROOT".{pid,nspawn,advice,log,debs}
}

((EUID == 0)) || skip_all "making a Debian root needs root"
unset LD_LIBRARY_PATH
rm -rf --one-file-system "$ROOT" "$ROOT.pid"
trap clean_up EXIT
recipe_shell=(inside bash)
run_cases a_new_debian_13_takes_the_package it_boots \
	one_command_makes_a_card_whose_key_qemu_cannot_read a_libvirt_domain_gets_the_card \
	it_survives_a_reboot_an_upgrade_and_a_rotation \
	the_card_comes_back_after_a_restart_of_the_daemon \
	retiring_the_old_master_key_stops_a_key_that_was_not_resealed \
	removing_the_package_stops_the_card_and_keeps_its_key
