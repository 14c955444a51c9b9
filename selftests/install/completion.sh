#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bash completion offers the right words.

source "$(dirname "$0")/../lib/test.sh"

completions=$PWD/scripts/system/completions

# offers LINE: what a Tab at the end of LINE offers.
offers() (
	set +eE
	trap - ERR
	# shellcheck source=/dev/null
	source /usr/share/bash-completion/bash_completion
	# shellcheck disable=SC2034 # for the completion function
	COMP_LINE=$1 COMP_POINT=${#1}
	read -ra COMP_WORDS <<<"$1"
	[[ $1 != *' ' ]] || COMP_WORDS+=('')
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	# shellcheck source=/dev/null
	source "$completions/${COMP_WORDS[0]}"
	"_${COMP_WORDS[0]/-/_}" "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" 2>/dev/null
	printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u | xargs
)

expect_offer() {
	expect_eq "$(offers "$1")" "$2" "after '$1'"
}

keywayctl_is_completed() {
	cd "$tmp"
	touch server.key
	expect_offer 'keywayctl ' 'doctor key list offline online reset selftest stats'
	expect_offer 'keywayctl key ' 'from-token generate import public reseal show to-token'
	expect_offer 'keywayctl stats --' '--help --json --prometheus'
	expect_offer 'keywayctl key generate --force --' '--expires --force --type --use'
	expect_offer 'keywayctl key generate --type p' 'p256 p384 p521'
	expect_offer 'keywayctl key generate --type r' 'rsa-pss2048 rsa-pss3072 rsa-pss4096 rsa2048 rsa3072 rsa4096'
	expect_offer 'keywayctl key import --use ' 'agree cipher decrypt sign sign,agree sign,decrypt'
	expect_offer 'keywayctl key show s' server.key
	expect_offer 'keywayctl offline a' all
}

keyway_soak_is_completed() {
	cd "$tmp"
	touch ca.crt
	expect_offer 'keyway-soak --c' '--ca --cert --cipher --clients --count'
	expect_offer 'keyway-soak --json --q' --quiet
	expect_offer 'keyway-soak --abandon ' 'hello reply'
	expect_offer 'keyway-soak --ca ' ca.crt
	expect_offer 'keyway-soak --count ' ''
}

run_cases keywayctl_is_completed keyway_soak_is_completed
