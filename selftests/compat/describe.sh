# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# describe_PART prints what a program may rely on in that part of Keyway, one fact a line.

# Version numbers, and limits that KW_IOC_INFO reports.
readonly MAY_RISE='KW_DEV_VERSION|KW_VERSION_MINOR|KW_DEV_MAX_[A-Z_]+'

in_guest() {
	[[ -d /run/rig ]]
}

read_elf() {
	abidw --load-all-types "$1" | awk -f "$compat/abixml.awk"
}

describe_libraries() {
	local library

	prepare_programs demo-programs
	for library in libkeyway.so ossl-modules/keyway.so keyway-pkcs11.so; do
		# The types come from the headers, whatever flags the libraries were built with.
		strip -g -o "$scratch/library" "$build/lib/$library"
		read_elf "$scratch/library" | sed "s|^|$library: |"
	done
}

include_headers() {
	printf '#include "%s"\n' "$top"/uapi/*.h "$top/libuser/lib/keyway.h" |
		grep -v keyway_algorithms.h # which is not installed
}

describe_headers() {
	describe_types
	describe_macros | sed -E "s/^(constant ($MAY_RISE)) =/\1 >=/"
}

describe_types() {
	{
		include_headers
		include_headers | gcc -E -P - | grep -oE '\bkeyway_\w+\(' | tr -d '(' | sort -u |
			sed 's/.*/typeof(&) *prototype_of_&;/'
	} | gcc -x c -g -fno-eliminate-unused-debug-types -shared -fPIC -o "$scratch/types" -
	# Not every libabigail keeps the "const" of a void.
	read_elf "$scratch/types" | sed '/^object /d; s/const void/void/g'
}

# Debug information has no values for macros, so a program prints them. One with a parameter is
# an offset in an array of registers, which two points fix.
describe_macros() {
	{
		include_headers
		echo "#include \"$compat/show.h\""
		echo 'int main(void) {'
		include_headers | gcc -E -dM - | sed -nE '
			s/^#define ((KW|KEYWAY)_\w+) \S.*/SHOW(\1);/p
			s/^#define ((KW|KEYWAY)_\w+)\(\w+\) .*/SHOW(\1(0)); SHOW(\1(1));/p'
		echo '}'
	} | gcc -x c -o "$scratch/macros" -
	"$scratch/macros"
}

describe_driver() {
	if in_guest; then
		"$compat/describe-sysfs"
	else
		"$top/scripts/vm" --build demo --timeout 250 -- "$compat/describe-sysfs"
	fi
}

# Without what every PCI device has. "caps" gains a bit with each new algorithm.
describe_qemu() {
	prepare_qemu
	"$qemu" -machine none -nodefaults -display none -qmp stdio <<-'EOF' |
		{"execute": "qmp_capabilities"}
		{"execute": "qom-list-properties", "arguments": {"typename": "pci-device"}}
		{"execute": "device-list-properties", "arguments": {"typename": "keyway"}}
		{"execute": "quit"}
	EOF
		jq -rs 'map(.return | arrays) as [$inherited, $all] | $all[] |
			select(.name | IN($inherited[].name) | not) |
			"property \(.name) is \(.type)",
			(select(has("default-value") and .name != "caps") |
				"property \(.name) starts as \(."default-value")")'
}
