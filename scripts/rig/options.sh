# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The command line of scripts/vm.

readonly MAX_CARDS=16

action=boot kernel=$default_kernel programs=programs root=9p
cards=1 cpus=1 memory='' timeout='' qmp='' kernel_log='' layer='' stock=''
load=yes daemon=${KEYWAY_DAEMON:-} iommu='' kvm='' guest_qmp='' interactive=''
card_properties=() params=() append=() forwards=() extras=() qemu_args=() command=()
declare -A master_keys=()

# check_number OPTION VALUE MIN MAX
check_number() {
	if ! [[ $2 =~ ^(0|[1-9][0-9]{0,8})$ ]] || (($2 < $3 || $2 > $4)); then
		usage_error "$1 takes a number from $3 to $4, not '$2'"
	fi
}

# check_form OPTION VALUE REGEX DESCRIPTION
check_form() {
	[[ $2 =~ ^($3)$ ]] || usage_error "$1 takes $4, not '$2'"
}

take_value() {
	case $1 in
	--kernel) check_kernel_name "$2" && kernel=$2 ;;
	--cards) check_number "$@" 0 "$MAX_CARDS" && cards=$2 ;;
	--cpus) check_number "$@" 1 255 && cpus=$2 ;;
	--memory) check_number "$@" 128 1048576 && memory=$2 ;;
	--timeout) check_number "$@" 0 999999999 && timeout=$2 ;;
	--root) check_form "$@" '9p|ram' '9p or ram' && root=$2 ;;
	--debian) check_form "$@" 13 13 && layer=trixie ;;
	--append) append+=("$2") ;;
	--with) extras+=("$2") ;;
	--qemu-arg) qemu_args+=("$2") ;;
	--qmp) qmp=$2 ;;
	--log) kernel_log=$2 ;;
	--build)
		check_form "$@" 'all|demo' 'all or demo'
		[[ $2 == all ]] || programs=demo-programs
		;;
	--master-key | --previous-master-key)
		[[ -f $2 && -r $2 && $(stat -Lc %s -- "$2") == 32 ]] ||
			usage_error "$1 takes a readable file of exactly 32 bytes, not '$2'"
		master_keys[${1#--}]=$(realpath -- "$2")
		;;
	--card)
		check_form "$@" '((0|[1-9][0-9]?):)?[[:alnum:]_-]+=.*' 'PROP=V,... or N:PROP=V,...'
		card_properties+=("$2")
		;;
	--param)
		check_form "$@" '([[:alnum:]_-]+\.)?[[:alnum:]_-]+=[[:print:]]*' NAME=V
		params+=("$2")
		;;
	--forward)
		check_number "$1" "${2%%:*}" 1 65535
		check_number "$1" "${2#*:}" 1 65535
		forwards+=("$2")
		;;
	esac
}

parse_options() {
	local valued='kernel|cards?|cpus|memory|timeout|root|append|with|qemu-arg|qmp|log|build'

	valued+='|param|debian|forward'
	valued+='|(previous-)?master-key'
	while (($#)); do
		case $1 in
		--)
			command=("${@:2}")
			break
			;;
		-h | --help) show_help && exit ;;
		--kdir | --qemu) action=${1#--} ;;
		--no-load) load= ;;
		--servers) : "${layer:=$(host_suite)}" ;;
		--stock) stock=+stock ;;
		--clients) layer=trixie stock=+clients ;;
		--daemon) daemon=yes ;;
		--iommu) iommu=yes ;;
		--kvm) kvm=yes ;;
		--guest-qmp) guest_qmp=yes ;;
		-*)
			[[ $1 =~ ^--($valued)(=|$) ]] || usage_error "unknown option '$1'"
			[[ $1 != *=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
			(($# > 1)) || usage_error "$1 needs a value"
			take_value "$1" "$2"
			shift
			;;
		*) usage_error "unexpected '$1': a command goes after --" ;;
		esac
		shift
	done
	settle_options
}

settle_options() {
	local properties

	for properties in "${card_properties[@]}"; do
		if [[ $properties =~ ^([0-9]+): ]] && ((BASH_REMATCH[1] >= cards)); then
			usage_error "--card $properties names a card that --cards $cards does not give"
		fi
	done
	[[ -z $stock ]] || layer=${layer:-$(host_suite)}$stock
	[[ -z $layer || $root == 9p ]] || usage_error "--root ram has no room for --servers or --debian"
	[[ -z ${master_keys[previous-master-key]:-} || ${master_keys[master-key]:-} ]] ||
		usage_error "--previous-master-key needs --master-key"
	[[ -z $kvm || -w /dev/kvm ]] || die "--kvm needs access to /dev/kvm"
	[[ $kernel != debug ]] || : "${memory:=2048}"
	: "${memory:=1024}"
	if ((${#command[@]} == 0)) && [[ -t 0 ]]; then
		interactive=yes
		: "${timeout:=0}"
	fi
	: "${timeout:=3600}"
}
