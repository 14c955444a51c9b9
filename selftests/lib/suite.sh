# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The files in selftests/suites: what they mean, and how one is run.

suite_dir=$top/selftests/suites

# How much longer things may take under the debug kernel's checkers.
readonly DEBUG_SLOWDOWN=6
# These take the driver's branches for kernels that lack a fix or an interface.
readonly OLDER_KERNELS=(6.1-oldest 6.12-oldest 7.2)

# suite_file SUITE: a suite's name is unique among the folders.
suite_file() {
	compgen -G "$suite_dir/*/$1"
}

load_suite() {
	kernels=(6.1 6.12 7.3) options=() tests=() tier=quick timeout=300 where=guest debug=yes
	older=no alone=no daemon=no about=''
	# shellcheck source=/dev/null
	source "$(suite_file "$1")"
	((${#tests[@]})) || die "suite $1 has no tests"
	[[ $about ]] || die "suite $1 does not say what it is about"
	[[ $tier == quick || $tier == full ]] || die "suite $1: tier must be quick or full"
	[[ ${kernels[*]} != host ]] || where=host debug=no
}

# The kernels that the loaded suite runs on, given $full and $only_kernels.
suite_kernels() {
	local kernel all=" ${kernels[*]} "

	[[ $debug == no || $all == *' debug '* ]] || all+='debug '
	[[ $older == no || ! ($full || ${only_kernels[*]}) ]] || all+="${OLDER_KERNELS[*]} "
	# A user's own kernel stands in for Debian's.
	[[ $default_kernel != custom || $all != *' 6.12 '* ]] || all=' custom '
	for kernel in $all; do
		if ((${#only_kernels[@]})); then
			[[ " ${only_kernels[*]} " == *" $kernel "* ]] || continue
		elif [[ $kernel == debug && -z $full ]]; then
			[[ ${kernels[*]} == debug ]] || continue
		fi
		echo "$kernel"
	done
}

# run_suite SUITE KERNEL KERNEL-LOG
run_suite() {
	export KEYWAY_SLOWDOWN=1 KEYWAY_RUN_DIR=$build/run/$1-$2
	[[ $2 != debug ]] || KEYWAY_SLOWDOWN=$DEBUG_SLOWDOWN
	load_suite "$1"
	timeout=$((timeout * KEYWAY_SLOWDOWN))

	if [[ $where == host ]]; then
		run_on_host "$2"
	else
		[[ $2 != debug ]] || tests+=(selftests/lib/kmemleak.sh)
		scripts/vm --kernel "$2" --timeout "$timeout" --log "$3" "${options[@]}" -- \
			selftests/lib/run-tests "${tests[@]}"
	fi
}

# timeout(1) makes a process group of its own, which a signal to ours would miss.
run_on_host() {
	KEYWAY_KERNEL=$1 KEYWAY_QEMU=$qemu PATH=$build/bin:$PATH LD_LIBRARY_PATH=$build/lib \
		setpriv --pdeathsig TERM timeout -k 10 "$timeout" \
		selftests/lib/run-tests "${tests[@]}"
}
