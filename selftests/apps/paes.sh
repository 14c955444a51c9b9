#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: paes.sh [all|resealing|converting]
#
# LUKS2 volumes with a sealed key. Card 0 has the old master key, card 1 the new with the old as its
# previous one, and card 2 the new alone. Card 2 is slow, so that its sectors are answered late.

source "$(dirname "$0")/lib.sh"
source selftests/install/recipe.sh

readonly SEALED=(--cipher paes-xts-plain64 --key-size 1664) VOLUME=/dev/mapper/data
readonly QUICK=(--pbkdf pbkdf2 --pbkdf-force-iterations 1000) BYTES=$((1 << 20))
readonly RESETS=100 TOP=$PWD

only_card() {
	keywayctl offline all >/dev/null
	keywayctl online "$1" >/dev/null
}

close_volume() {
	[[ ! -e $VOLUME ]] || cryptsetup close data
}

# In $tmp, with /dev/vdb an empty disk of 8 MiB and some, and $tmp/data something to put on it.
prepare() {
	local loop

	cd "$tmp"
	only_card 2
	truncate -s $((${1:-8} * BYTES + 2 * BYTES)) image
	loop=$(losetup --find --show image)
	defer losetup -d "$loop"
	ln -sfn "$loop" /dev/vdb
	defer close_volume
	random_file data $((2 * BYTES))
	echo -n "$PASSPHRASE" >first
	echo -n another >second
}

# format [OPTION...]: with a small header, and the data on it.
format() {
	cryptsetup luksFormat -q "${QUICK[@]}" --offset 16384 --sector-size 4096 "$@" /dev/vdb first
	cryptsetup open /dev/vdb data --key-file first
	dd if=data of=$VOLUME bs=128k oflag=direct status=none
	close_volume
}

format_sealed() {
	keywayctl key generate --type aes-xts volume.key >/dev/null
	format "${SEALED[@]}" --volume-key-file volume.key "$@"
}

read_back() {
	dd if=$VOLUME bs=128k iflag=direct status=none | cmp data -
}

# it_opens_whole [KEY-FILE]
it_opens_whole() {
	cryptsetup open /dev/vdb data --key-file "${1:-first}"
	read_back
	close_volume
}

the_manuals_volume_holds_data() {
	prepare 16
	expect_status 0 follow_recipe paes-format "$PASSPHRASE"
	expect_only_card 512 dd if=data of=$VOLUME bs=128k oflag=direct status=none
	close_volume
	expect_only_card 512 it_opens_whole
}

# SECTOR-SIZE [OPTION...]
the_cpu_reads_it_with_the_key_that_was_sealed() {
	prepare
	random_file clear.key 64
	"$TOP/build/selftests/libkeyway/seal-xts" <clear.key >volume.key
	format "${SEALED[@]}" --volume-key-file volume.key --sector-size "$1"
	cryptsetup open /dev/vdb data --key-file first "${@:2}"
	read_back
	dd if=data of=$VOLUME bs=128k oflag=direct status=none
	close_volume
	keywayctl offline all >/dev/null
	cryptsetup open -q --type plain --cipher aes-xts-plain64 --key-size 512 --key-file clear.key \
		--offset 16384 --sector-size "$1" /dev/vdb data
	read_back
}

another_master_key_is_refused_before_any_write() {
	prepare
	format_sealed
	cp image before
	only_card 0
	expect_failure . cryptsetup open /dev/vdb data --key-file first
	expect_match "$(dmesg | tail -n 5)" 'refusing a sealed disk key: no card has its master key'
	[[ ! -e $VOLUME ]]
	cmp image before
}

io_waits_for_a_card() {
	prepare
	format_sealed
	cryptsetup open /dev/vdb data --key-file first
	only_card 0
	read_back &
	sleep 1
	kill -0 $!
	keywayctl online 2 >/dev/null
	wait $!
}

io_fails_when_the_wait_is_over_and_works_again_later() {
	prepare
	format_sealed
	cryptsetup open /dev/vdb data --key-file first
	set_parameter paes_wait_s 1
	keywayctl offline all >/dev/null
	expect_failure 'Input/output error' dd if=/dev/zero of=$VOLUME bs=128k count=4 oflag=direct
	keywayctl online 2 >/dev/null
	# The next loss of the card gets a whole wait, though no request came in between.
	only_card 0
	write_to "$PARAMETERS/paes_wait_s" 4
	sleep 4
	read_back &
	sleep 0.5
	keywayctl online 2 >/dev/null
	wait $!
}

write_and_read_until_told() {
	until [[ -e enough ]]; do
		random_file data $((2 * BYTES))
		dd if=data of=$VOLUME bs=512k oflag=direct status=none
		read_back
	done
}

verified_io_survives_resets() {
	local replayed resets

	prepare
	format_sealed
	cryptsetup open /dev/vdb data --key-file first
	resets=$(card_stat resets 2) replayed=$(card_stat replayed 2)
	write_and_read_until_told &
	defer touch "$tmp/enough"
	for _ in $(seq $RESETS); do
		keywayctl reset 2 >/dev/null
	done
	touch enough
	wait $!
	(($(card_stat resets 2) - resets >= RESETS)) || fail "the card was not reset"
	(($(card_stat replayed 2) > replayed)) || fail "no reset met a request"
}

is_sealed() {
	expect_match "$(cryptsetup luksDump /dev/vdb)" 'cipher: paes-xts-plain64'
}

the_manual_copies_a_volume_and_leaves_the_old_one_alone() {
	local loop

	prepare
	format
	cp image old
	cp old before
	loop=$(losetup --find --show old)
	defer losetup -d "$loop"
	ln -sfn "$loop" /dev/vdc
	keywayctl key generate --type aes-xts volume.key >/dev/null
	cryptsetup luksFormat -q "${QUICK[@]}" "${SEALED[@]}" --offset 16384 \
		--volume-key-file volume.key /dev/vdb first
	cryptsetup open /dev/vdb data --key-file first
	expect_offload 512 expect_status 0 follow_recipe paes-copy "$PASSPHRASE"
	close_volume
	it_opens_whole
	cmp old before
}

the_manual_converts_a_volume_that_is() {
	prepare
	format
	[[ $1 == closed ]] || cryptsetup open /dev/vdb data --key-file first
	expect_status 0 follow_recipe paes-convert "$PASSPHRASE"
	[[ $1 == closed ]] || read_back
	close_volume
	is_sealed
	expect_only_card 512 it_opens_whole
}

format_under_the_old_master_key() {
	only_card 0
	format "${SEALED[@]}" --volume-key-file "$TOP/selftests/fixtures/sealed-v2-aes-xts.key"
}

two_slots_and_a_new_master_key() {
	prepare
	format_under_the_old_master_key
	cryptsetup luksAddKey -q "${QUICK[@]}" --key-file first /dev/vdb second
	cryptsetup token add --key-description second --key-slot 1 /dev/vdb
	only_card 1
}

has_moved() {
	only_card 2
	it_opens_whole first
	it_opens_whole second
	cryptsetup luksDump --dump-json-metadata /dev/vdb >header
	# A crash may leave one slot too many.
	jq -e "(.keyslots | length) <= 2 + ${1:-0}" header >/dev/null
	# shellcheck disable=SC2016 # for jq
	jq -e '(.digests[] | select(.segments != []).keyslots) as $used |
		.tokens."0".keyslots - (.tokens."0".keyslots - $used) | length == 1' header >/dev/null
}

the_manual_moves_an_open_volume_to_a_new_master_key() {
	prepare
	format_under_the_old_master_key
	only_card 1
	cryptsetup open /dev/vdb data --key-file first
	tail -c $((2 * BYTES)) image >before
	expect_status 0 follow_recipe paes-reseal "$PASSPHRASE"
	read_back
	close_volume
	tail -c $((2 * BYTES)) image | cmp before -
	only_card 2
	it_opens_whole
}

resealing_needs_every_passphrase() {
	two_slots_and_a_new_master_key
	cp image before
	expect_failure 'no passphrase opens key slot 1' keyway-reseal-disk --key-file first /dev/vdb
	cmp image before
	keyway-reseal-disk --key-file first --key-file second /dev/vdb >/dev/null
	has_moved
}

# killed_at N COMMAND...: before its Nth flush to disk. Fails if it has fewer.
killed_at() {
	local status=0

	{
		strace -o /dev/null -e trace=fsync,fdatasync \
			-e "inject=fsync,fdatasync:signal=KILL:when=$1" "${@:2}" || status=$?
	} &>said
	((status == 0 || status == 137)) || fail "status $status: $(<said)"
	((status)) && echo "killed at flush $1"
}

resealing_can_be_killed_at_any_step() {
	local reseal=(keyway-reseal-disk --key-file first --key-file second /dev/vdb) step=1

	two_slots_and_a_new_master_key
	cp image before
	while killed_at $step "${reseal[@]}"; do
		it_opens_whole first
		it_opens_whole second
		"${reseal[@]}" >/dev/null
		has_moved 1
		only_card 1
		dd if=before of=/dev/vdb bs=1M conv=fsync status=none
		((step++))
	done
	((step > 6)) || fail "there were only $step steps"
	has_moved
}

converting_can_be_killed_at_any_step() {
	local step=1 last

	prepare
	format
	keywayctl key generate --type aes-xts volume.key >/dev/null
	cp image before
	while killed_at $step cryptsetup reencrypt -q "${SEALED[@]}" "${QUICK[@]}" --key-file first \
		--volume-key-file volume.key --hotzone-size 1M /dev/vdb; do
		dmsetup remove_all
		it_opens_whole
		last=$(cryptsetup luksDump --dump-json-metadata /dev/vdb |
			jq '[.segments[] | select(.flags == null).encryption] == ["paes-xts-plain64"]')
		expect_status 0 follow_recipe paes-resume "$PASSPHRASE"
		it_opens_whole
		# What follows the last sector is not safe in cryptsetup 2.6, as the manual says.
		[[ $last == false ]] || ((step <= 6)) || break
		dd if=before of=/dev/vdb bs=1M conv=fsync status=none
		((step++))
	done
	((step > 6)) || fail "there were only $step steps"
	is_sealed
}

case ${1:-} in
resealing | converting) cases=("$1_can_be_killed_at_any_step") ;;
*) cases=(another_master_key_is_refused_before_any_write io_waits_for_a_card
	"the_cpu_reads_it_with_the_key_that_was_sealed 4096 --perf-no_read_workqueue --perf-no_write_workqueue") ;;&
all) cases+=(the_manuals_volume_holds_data "the_cpu_reads_it_with_the_key_that_was_sealed 512"
	io_fails_when_the_wait_is_over_and_works_again_later verified_io_survives_resets
	the_manual_moves_an_open_volume_to_a_new_master_key resealing_needs_every_passphrase
	the_manual_copies_a_volume_and_leaves_the_old_one_alone
	"the_manual_converts_a_volume_that_is "{closed,open}) ;;
esac
modprobe loop || exit
run_cases "${cases[@]}"
