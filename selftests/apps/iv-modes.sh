#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each of dm-crypt's IV modes with its performance flags: what is written with a card in service
# reads back with and without one, and the card is used only where dm-crypt can bear that.

source "$(dirname "$0")/lib.sh"

readonly SECTORS=64 ALL_FLAGS='same_cpu_crypt submit_from_crypt_cpus no_read_workqueue no_write_workqueue'

# Where the work goes, the cipher, and the bytes in its key.
readonly MODES=(
	'card aes-xts-plain64 64' 'card aes-cbc-essiv:sha256 32' 'card aes-cbc-tcw 64'
	'card aes:2-cbc-lmk 32' 'cpu aes-cbc-eboiv 32' 'cpu aes-cbc-elephant 64'
	'cpu aes:2-cbc-elephant 64' 'cpu aes-xts-elephant 64' 'cpu aes-lrw-benbi 48'
)
readonly MORE_MODES=(
	'card aes-ecb 32' 'card aes-cbc-plain 32' 'card aes-ctr-plain64 32' 'card aes-cbc-null 32'
	'card aes-cbc-plain64be 32' 'card aes-cbc-benbi 32' 'cpu capi:cts\(cbc\(aes\)\)-plain64 32'
)

# open_mapping DEVICE CIPHER KEY-BYTES [FLAG...]
open_mapping() {
	local options=''

	(($# == 3)) || options="$(($# - 3)) ${*:4}"
	dmsetup create raw --table "0 $SECTORS crypt $2 ${key::$3 * 2} 0 $1 0 $options"
	defer dmsetup remove raw
	# The kernel tests a template that it has just built.
	wait_until kernel_has_tested_us
}

write_disk() {
	dd if="$data" of="$DISK" bs=16k oflag=direct status=none
}

check_disk() {
	dd if="$DISK" bs=16k count=$((SECTORS / 32)) iflag=direct status=none | cmp - "$data"
}

# expect_on card|cpu|either COMMAND...
expect_on() {
	case $1 in
	card) expect_only_card "$SECTORS" "${@:2}" ;;
	cpu) expect_growth completed 0 0 "${@:2}" ;;
	either) "${@:2}" ;;
	esac
}

expect_the_cpu_reads_the_same() {
	keywayctl offline all >/dev/null
	expect_on cpu check_disk
}

# round_trip WRITES READS: of new data. Each says where the work goes, as for expect_on.
round_trip() {
	random_file "$data" $((SECTORS * 512))
	expect_on "$1" write_disk
	expect_on "$2" check_disk
}

# The driver polls the ordinary card for most sectors. The tiny one answers late.
round_trip_on_each_card() {
	round_trip "$@"
	use_card tiny
	round_trip "$@"
}

# mode_works OFFLOAD card|cpu CIPHER KEY-BYTES [FLAG...]
mode_works() {
	local reads=$2 writes=$2 trip=round_trip

	[[ $1 != always ]] || trip=round_trip_on_each_card
	[[ $* != *no_write_workqueue* ]] || ! kernel_loses_inline_writes || writes=cpu
	[[ $1 == always || $2 == cpu ]] || reads=either writes=either
	use_card ordinary "$1"
	open_mapping /dev/ram4 "${@:3}"
	"$trip" "$writes" "$reads"
	expect_the_cpu_reads_the_same
}

# Unlike a RAM disk, this one ends its reads in an interrupt, as real ones do. Linux 6.1 then
# decrypts them in a task, and later kernels in a softirq.
inline_reads_work_from_an_interrupt() {
	local reads=card

	modprobe null_blk memory_backed=1 irqmode=2 gb=1 || skip "there is no null_blk"
	defer rmmod null_blk
	! kernel_loses_inline_writes || ! kernel_at_least 6 9 || reads=cpu
	use_card tiny
	open_mapping /dev/nullb0 aes-xts-plain64 64 no_read_workqueue
	round_trip card "$reads"
}

# random_ivs_work card|cpu CIPHER INTEGRITY: the first says where the writes go.
random_ivs_work() {
	local writes=$1 reads=card restrict=/proc/sys/crypto/af_alg_restrict

	# cryptsetup tries the cipher through AF_ALG, where 7.3 refuses GCM with or without us.
	if [[ $3 == aead && -e $restrict ]]; then
		defer write_to "$restrict" "$(<"$restrict")"
		write_to "$restrict" 0
	fi
	[[ $3 != aead ]] || ! kernel_loses_inline_writes || reads=cpu writes=cpu
	modprobe dm-integrity || skip "there is no dm-integrity"
	use_card ordinary
	luks_format /dev/ram4 --cipher "$2" --key-size 256 --integrity "$3" --integrity-no-wipe \
		--sector-size 512
	luks_open /dev/ram4 raw
	defer cryptsetup close raw
	round_trip_on_each_card "$writes" "$reads"
	expect_the_cpu_reads_the_same
}

modprobe -a brd dm-crypt || exit
data=$(mktemp)
key=$(od -An -v -N64 -tx1 /dev/urandom | tr -d ' \n')

cases=("mode_works auto cpu aes-cbc-elephant 64" inline_reads_work_from_an_interrupt)
if [[ ${KEYWAY_TIER-} == full ]]; then
	flags=('' "$ALL_FLAGS")
	read -ra each_flag <<<"$ALL_FLAGS"
	! kernel_at_least 6 10 || each_flag+=(high_priority)
	# The kernel's checkers make each case slow, and the other kernels try every flag alone.
	[[ $KEYWAY_KERNEL == debug ]] || flags+=("${each_flag[@]}")
	for mode in "${MODES[@]}" "${MORE_MODES[@]}"; do
		cases+=("${flags[@]/#/mode_works auto $mode }" "${flags[@]/#/mode_works always $mode }")
	done
	cases+=("random_ivs_work card aes-gcm-random aead" "random_ivs_work cpu aes-xts-random hmac-sha256")
else
	cases+=("${MODES[@]/#/mode_works always }")
fi
run_cases "${cases[@]}"
