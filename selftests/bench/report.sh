# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Prints the samples in the file $samples.

# statistics NAME: the median, the least and the greatest.
statistics() {
	awk -v name="$1" '$1 == name { print $2 }' "${samples:?}" | sort -g | awk '
		{ value[NR] = $1 }
		END {
			if (!NR)
				exit 1
			print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[1], value[NR]
		}' || die "there is no sample called '$1'"
}

heading() {
	printf '\n%s\n' "$*"
}

# print_line LABEL NAME DECIMALS [UNIT [TARGET]]
print_line() {
	local numbers

	numbers=$(statistics "$2")
	awk -v label="$1" -v number="%.$3f" -v unit="${4-}" -v target="${5-}" '{
		line = sprintf("  %-40s %10s %-6s", label, sprintf(number, $1), unit)
		line = line sprintf(" (" number " to " number ")", $2, $3)
		if (split(target, part, " ")) {
			met = part[1] == ">=" ? $1 >= part[2] : part[1] == "<=" ? $1 <= part[2] : $1 < part[2]
			line = sprintf("%-80s target %s: %s", line, target, met ? "met" : "MISSED")
		}
		print line
	}' <<<"$numbers"
}

# figure LABEL NAME [UNIT [TARGET]]: a target is ">= N", "<= N" or "< N".
figure() {
	print_line "$1" "$2" 0 "${@:3}"
}

# fine_figure LABEL NAME [UNIT [TARGET]]: the same, with two decimals.
fine_figure() {
	print_line "$1" "$2" 2 "${@:3}"
}

# ratio LABEL NAME OTHER-NAME times|% [TARGET]: taken within each round, so that drift cancels.
ratio() {
	local ratios

	ratios=$(awk -v top="$2" -v bottom="$3" -v unit="$4" '
		$1 == top { tops[++t] = $2 }
		$1 == bottom { bottoms[++b] = $2 }
		END {
			for (i = 1; t == b && i <= t; i++)
				print top "/" bottom, (unit == "%" ? 100 : 1) * tops[i] / bottoms[i]
		}' "$samples")
	echo "$ratios" >>"$samples"
	fine_figure "$1" "$2/$3" "${@:4}"
}
