# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every part of the rig shares: places, messages, long steps and the cache.

set -euo pipefail
shopt -s inherit_errexit nullglob

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
rig=$top/scripts/rig
build=$top/build
cache=${XDG_CACHE_HOME:-$HOME/.cache}/keyway

# Debian's own tools come first, and its sbin is not on an ordinary user's path.
PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH
# The builds that we start are not sub-makes of the make that started us.
unset MAKEFLAGS MFLAGS MAKELEVEL

readonly RIG_FAILED=125

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "$RIG_FAILED"
}

usage_error() {
	say "$* (see --help)"
	exit 2
}

# Prints the comment that opens the running script.
show_help() {
	sed -n '3,/^$/s/^# \{0,1\}//p' "$0"
}

for place in "$top" "$cache"; do
	[[ $place != *[[:space:]:]* ]] ||
		die "Kbuild cannot work in a path with a space or a colon in it: '$place'"
done

# is_one_of WORD CHOICE...
is_one_of() {
	local choice

	for choice in "${@:2}"; do
		[[ $1 != "$choice" ]] || return 0
	done
	return 1
}

digest() {
	sha256sum | cut -c1-16
}

# step TITLE COMMAND...: runs a long command quietly, with a sign of life every 20 seconds.
# Never call it as a condition: that would switch off "set -e" inside COMMAND.
step() {
	local title=$1 log ticker status
	shift

	mkdir -p "$cache/logs"
	log=$(mktemp "$cache/logs/XXXXXX")
	say "$title"
	show_progress "$log" >/dev/null 9>&- &
	ticker=$!
	set +e
	(
		set -e
		"$@"
	) >"$log" 2>&1 </dev/null
	status=$?
	set -e
	kill "$ticker"
	if ((status)); then
		tail -n 60 "$log" >&2
		die "failed: $title (the whole log is $log)"
	fi
	rm "$log"
}

show_progress() {
	local start=$SECONDS

	while sleep 20 2>/dev/null && kill -0 $$ 2>/dev/null; do
		printf '  %4d s  %.70s\n' $((SECONDS - start)) "$(tail -n 1 "$1")" >&2
	done
}

# locked PATH COMMAND...: runs COMMAND in a subshell, while nobody else works on PATH.
locked() {
	mkdir -p "${1%/*}"
	(
		if ! flock -w 2 9; then
			say "waiting for another job that is working on $1"
			flock 9
		fi
		"${@:2}"
	) 9>"$1.lock"
}

# cached DIR TITLE COMMAND...: has COMMAND fill the empty folder DIR, from inside it, once.
# DIR counts only when it is marked as done, so an interrupted step simply starts again.
cached() {
	[[ -e $1/.done ]] || locked "$1" fill_cache "$@"
}

fill_cache() {
	[[ ! -e $1/.done ]] || return 0
	rm -rf "$1"
	mkdir -p "$1"
	cd "$1"
	step "${@:2}"
	touch .done
}

# is_current STAMP VALUE: whether the file STAMP records VALUE.
is_current() {
	[[ -e $1 && $(<"$1") == "$2" ]]
}
