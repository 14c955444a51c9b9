# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Decides the rig's exit status from what the guest left behind.

readonly TIMED_OUT=124

# How the kernel opens a warning, an oops, or a report of a sanitizer, lockdep or a watchdog.
kernel_trouble='\[ cut here \]|\] (WARNING: (CPU|at |possible|inconsistent|suspicious|bad|held)'
kernel_trouble+='|BUG: |Oops|UBSAN: |Kernel panic|general protection fault|watchdog: BUG)'
kernel_trouble+='|INFO: (task .* blocked|rcu_.* stall|trying to register)|WARNING: .*locks? '
kernel_trouble+='|kmemleak: [0-9]+ new suspected|irq [0-9]+: nobody cared'

# The taint flags B (bad page), D (oops), W (warning) and L (soft lockup).
readonly BAD_TAINTS=$((1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))

show_log() {
	tr -d '\r' | sed 's/^/    /' >&2
}

give_verdict() {
	local status='' taints=0 line

	[[ -z $kernel_log ]] || tr -d '\r' <"$run/console" >"$kernel_log"
	read -r status taints <"$run/status" || true
	line=$(grep -anEm1 "$kernel_trouble" "$run/console" | cut -d: -f1) || true

	if [[ $line ]]; then
		sed -n "$((line > 10 ? line - 10 : 1)),$((line + 150))p" "$run/console" | show_log
		say "the kernel reported a problem"
		[[ $timed_out ]] || exit "$RIG_FAILED"
	elif [[ $timed_out || -z $status ]] || ((taints & BAD_TAINTS)); then
		tail -n 100 "$run/console" | show_log
	fi
	if [[ $timed_out ]]; then
		say "timed out after $timeout seconds"
		exit "$TIMED_OUT"
	fi
	((qemu_status == 0)) || die "QEMU failed with status $qemu_status"
	[[ $status ]] || die "the guest stopped before its command had finished"
	((!(taints & BAD_TAINTS))) || die "the kernel reported a problem (its taint is $taints)"
	exit "$status"
}
