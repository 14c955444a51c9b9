#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stock QEMU's guest, while its card's daemon is killed, stopped, reloaded and replaced.
# KEYWAY_STRIKES is how often the engines are struck under load (30).

source "$(dirname "$0")/../lib/test.sh"
source selftests/servers/remote.sh
source selftests/daemon/lib/host.sh

readonly STRIKES=${KEYWAY_STRIKES:-30}
readonly MASTER=$KEYWAY_RUN_DIR/master.key PREVIOUS=$KEYWAY_RUN_DIR/previous.key
readonly REVOKED=$KEYWAY_RUN_DIR/revoked CARD=/sys/class/keyway/keyway0

start_load() {
	defer guest finish disk
	guest start_disk
	defer guest finish signing
	guest start_signing site
}

finish_load() {
	guest both_classes_work
	guest finish disk
	guest finish signing
	deferred=()
}

# The pauses vary, so that some strikes meet the driver in the middle of its recovery.
strikes_under_load_lose_nothing() {
	local signals=(KILL STOP KILL STOP HUP) i replayed

	RANDOM=${KEYWAY_SEED:-1}
	start_load
	for ((i = 0; i < STRIKES; i++)); do
		strike "${signals[i % 5]}"
		sleep "0.$(printf %03d $((RANDOM % 200)))"
	done
	finish_load
	replayed=$(guest card_stat replayed)
	echo "$STRIKES strikes; $(guest card_stat resets) resets; $replayed requests replayed"
	((replayed >= STRIKES / 4)) || fail "too few strikes met a request"
	expect_eq "$(guest card_stat faults)" 0 "faults held against the card"
}

a_revoked_key_stops_while_another_carries_on() {
	guest new_key stolen p256
	guest in_background stolen sign_with stolen 1e9
	start_load
	guest keywayctl key show --json /run/stolen.key | jq -r .public_key_sha256 >"$REVOKED"
	strike HUP
	guest wait_until test -s /run/stolen.status
	expect_match "$(guest cat /run/stolen.log)" "the host has revoked"
	expect_match "$(guest keywayctl key show /run/stolen.key)" "no: the host has revoked the key"
	grep -q "\"reason\":\"revoked\".*$(<"$REVOKED")" "$KEYWAY_RUN_DIR/kw0.log"
	finish_load
}

a_key_in_use_serves_right_through_a_rotation() {
	local old

	old=$(guest cat $CARD/master_key)
	start_load
	cp "$MASTER" "$PREVIOUS"
	cp selftests/fixtures/other-master.key "$MASTER"
	strike HUP
	guest wait_until grep -q "$old" $CARD/previous_master_key
	guest keywayctl key reseal /run/site.key
	finish_load
	start_load
	rm "$PREVIOUS"
	strike HUP
	guest wait_until grep -q none $CARD/previous_master_key
	finish_load
}

a_key_can_be_given_an_expiry() {
	guest keywayctl key generate --type p256 --expires 2100-02-03 /run/limited.key
	expect_eq "$(guest keywayctl key show --json /run/limited.key | jq -r .origin,.expires | xargs)" \
		"generated 2100-02-03T00:00:00Z"
	expect_failure "expiry has passed" guest keywayctl key generate --type p256 \
		--expires 2001-01-01T12:00:00Z /run/past.key
	expect_failure "takes a time in UTC" guest keywayctl key generate --expires 2100-02-30 /run/x
}

# The manual's commands, with this rig's names.
a_daemon_that_dies_can_be_brought_back() {
	local command

	mapfile -d '' command <"$KEYWAY_RUN_DIR/kw0.command"
	defer guest finish disk
	guest start_disk
	kill -KILL "$(engines_pid)" "$(link_pid)"
	guest await_rise 64 fallbacks no_card
	guest pull_card unplug
	"${command[@]}" &>>"$KEYWAY_RUN_DIR/kw0.log" &
	defer kill $!
	wait_until grep -q 'Seccomp:.2' /proc/$!/status
	guest vm-qmp device_add "{'driver': 'vfio-user-pci', 'id': 'kw0', 'bus': 'rp0',
		'socket': {'type': 'unix', 'path': '${command[2]}'}}" >/dev/null
	guest wait_until card_is_online
	guest await_rise 64 operations bulk
	guest sign_with site 1
	guest finish disk
	guest pull_card unplug
}

# Only a guest's root can lift the limit on every machine.
with_no_limit_all_but_the_guests_memory_is_locked() {
	# shellcheck disable=SC2016 # for the guest's shell
	guest bash -ec 'ulimit -l unlimited
		build/bin/keywayd --socket /run/socket >/dev/null &
		until [[ -S /run/socket ]]; do sleep 0.1; done
		engines=$(pgrep -o -P $!)
		grep -E "^(VmFlags|[0-9a-f]+-)" /proc/$engines/smaps | paste - - >/run/maps
		kill $!'
	# The state of a newer glibc's getrandom() cannot be locked: it is dropped ("dp"), never swapped.
	expect_eq "$(guest awk '/ rw-p / { all++; locked += / (lo|dp) / } END { print (all > 5 && all == locked) }' \
		/run/maps)" 1 "whether every private mapping is locked"
}

the_kernel_has_no_complaint() {
	stop_guest
}

mkdir -p "$KEYWAY_RUN_DIR"
install -m 600 selftests/fixtures/master.key "$MASTER"
install -m 600 /dev/null "$REVOKED"
start_guest --kernel "$KEYWAY_KERNEL" --daemon --guest-qmp --param offload=always \
	--master-key "$MASTER" --card "previous-master-key=$PREVIOUS,revoked=$REVOKED" || exit
trap 'discard_guest; rm -r "$KEYWAY_RUN_DIR"' EXIT
guest new_key site rsa2048 && guest open_disk || exit
run_cases strikes_under_load_lose_nothing a_revoked_key_stops_while_another_carries_on \
	a_key_in_use_serves_right_through_a_rotation a_key_can_be_given_an_expiry \
	with_no_limit_all_but_the_guests_memory_is_locked a_daemon_that_dies_can_be_brought_back \
	the_kernel_has_no_complaint
