# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the tests of real programs. Their guest has two cards, of which one is online at a
# time: an ordinary one, and a slow one with tiny rings.

source "${BASH_SOURCE[0]%/*}/../lib/test.sh"
source "${BASH_SOURCE[0]%/*}/programs.sh"

readonly DISK=/dev/mapper/raw

# use_card ordinary|tiny [OFFLOAD]: offload is "always" unless given.
use_card() {
	local cards

	[[ -e $DRIVER ]] || modprobe keyway
	cards=("$DRIVER"/0000:*)
	expect_eq "${#cards[@]}" 2 "cards in this guest"
	[[ $1 == ordinary ]] || cards=("${cards[1]}" "${cards[0]}")
	echo online >"$(echo "${cards[0]}"/keyway/*/state)"
	echo offline >"$(echo "${cards[1]}"/keyway/*/state)"
	echo "${2:-always}" >"$PARAMETERS/offload"
	wait_until kernel_has_tested_us
}

# skip_if_debugging_outweighs THRESHOLD BYTES: the debug kernel's checks make a submission dearer
# than encrypting many KiB, so offload=auto keeps those on the CPU. No other kernel is excused.
skip_if_debugging_outweighs() {
	local least

	least=$(<"$DRIVER/thresholds/$1")
	[[ ${KEYWAY_KERNEL-} != debug ]] || ((least <= $2)) ||
		skip "on the debug kernel the card is cheaper only from $least bytes"
}

# Until then, callers get other drivers, and the tests' own requests raise the counters.
kernel_has_tested_us() {
	awk '$1 == "module" { ours = $3 == "keyway"; seen += ours }
		ours && $1 == "selftest" && $3 != "passed" { untested = 1 }
		END { exit untested || !seen }' /proc/crypto
}

# The kernel lets go of a closed socket's or disk's cipher a little later.
unload_driver() {
	[[ ! -e /sys/module/algif_keyway ]] || rmmod algif_keyway
	[[ ! -e $DRIVER ]] || wait_until rmmod keyway 2>/dev/null || fail "keyway stays in use"
}

expect_driver_unloaded() {
	[[ ! -e /sys/module/keyway ]] || fail "something loaded keyway again"
}

# Since Linux 7.2, AF_ALG keeps its ciphers from accelerators.
af_alg_allows_cards() {
	! kernel_at_least 7 2
}

# expect_only_card COUNT COMMAND...: as expect_offload, and nothing may go to the CPU.
expect_only_card() {
	local before

	before=$(fallbacks)
	expect_offload "$@"
	(($(fallbacks) == before)) ||
		fail "requests went to the CPU for: ${*:2}"$'\n'"$(grep -r . "$DRIVER/fallbacks")"
}

# With no_write_workqueue, such a kernel can lose a write whose cipher answers late.
kernel_loses_inline_writes() {
	local major minor patch
	local -A mended=([6.1]=194 [6.6]=164 [6.12]=120 [6.18]=66 [7.3]=7)

	# Debian 12's own kernels give their real number only in their build's description.
	[[ $(uname -vr) =~ Debian\ ([0-9.]+) || $(uname -r) =~ ^([0-9.]+) ]]
	IFS=. read -r major minor patch <<<"${BASH_REMATCH[1]}"
	! kernel_at_least 7 4 && ((patch < ${mended[$major.$minor]:-1000}))
}

# expect_kept_on_cpu COUNT COMMAND...
expect_kept_on_cpu() {
	local kept

	kept=$(fallbacks unsupported)
	"${@:2}"
	kept=$(($(fallbacks unsupported) - kept))
	((kept >= $1)) || fail "$kept requests were kept on the CPU, not $1 or more, for: ${*:2}"
}

# expect_growth COUNTER MIN MAX COMMAND...: of a counter in stats/. MAX may be empty.
expect_growth() {
	local growth

	growth=$(card_stat "$1")
	"${@:4}"
	growth=$(($(card_stat "$1") - growth))
	((growth >= $2 && growth <= ${3:-growth})) ||
		fail "$1 grew by $growth, not from $2 to ${3:-any number}, for: ${*:4}"
}

random_file() {
	head -c "$2" /dev/urandom >"$1"
}

# open_raw_disk SECTOR-SIZE [OPTION...]: plain dm-crypt at $DISK, until the case ends.
open_raw_disk() {
	modprobe brd
	random_file "$tmp/key" 64
	cryptsetup open --batch-mode --type plain --cipher aes-xts-plain64 --key-size 512 \
		--key-file "$tmp/key" --sector-size "$@" /dev/ram4 raw
	defer cryptsetup close raw
}
