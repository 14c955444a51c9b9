# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # run names the benchmark, its files and the machine
# Prints the samples in the file $samples as figures, and keeps those in $results.json.

begin_report() {
	figures=() section=''
}

end_report() {
	printf '%s\n' "${figures[@]}" | jq -s --arg benchmark "$benchmark" --arg kernel "$kernel" \
		--arg processor "$processor" --argjson cores "$(nproc)" --argjson rounds "$rounds" \
		--rawfile samples "$samples" '{
			$benchmark, $kernel, $processor, $cores, $rounds,
			figures: .,
			samples: (reduce ($samples | split("\n")[] | select(. != "") | split(" ")) as $line
				({}; .[$line[0]] += [$line[1] | tonumber]))
		}' >"$results.json"
}

# statistics NAME: the median, and the narrowest pair of samples that holds the true one with a
# chance of 93% or more. Up to seven samples, that is their range.
statistics() {
	awk -v name="$1" '$1 == name { print $2 }' "$samples" | sort -g | awk '
		{ value[NR] = $1 }
		END {
			if (!NR)
				exit 1
			tail = chance = 2 ^ -NR
			for (rank = 1; (tail += chance *= (NR - rank + 1) / rank) <= 0.035; rank++)
				continue
			print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[rank],
				value[NR + 1 - rank]
		}' || die "there is no sample called '$1'"
}

# median NAME
median() {
	local numbers

	numbers=$(statistics "$1")
	echo "${numbers%% *}"
}

heading() {
	section=$*
	printf '\n%s\n' "$section"
}

# not_measured LABEL WHY
not_measured() {
	printf '  %-40s NOT MEASURED: %s\n' "$1" "$2"
	figures+=("$(jq -cn '$ARGS.named' --arg section "$section" --arg label "$1" \
		--arg not_measured "$2")")
}

# print_line LABEL NAME DECIMALS [UNIT [TARGET]]
print_line() {
	local numbers median least most unit=${4-} target=${5-} met='' line

	numbers=$(statistics "$2")
	read -r median least most <<<"$numbers"
	printf -v line "  %-40s %10.$3f %-6s (%.$3f to %.$3f)" "$1" "$median" "$unit" "$least" "$most"
	if [[ $target ]]; then
		met=$(awk "BEGIN { print ($median $target ? \"met\" : \"MISSED\") }")
		printf -v line '%-80s target %s: %s' "$line" "$target" "$met"
	fi
	echo "$line"
	figures+=("$(jq -cn --arg section "$section" --arg text "$1" --arg sample "$2" \
		--arg unit "$unit" --argjson median "$median" --argjson least "$least" \
		--argjson most "$most" --arg target "$target" --arg met "$met" '
		{ $section, "label": $text, $sample, $unit, $median, $least, $most } +
		if $target == "" then {} else { $target, met: ($met == "met") } end')")
}

# figure LABEL NAME [UNIT [TARGET]]: a target is ">= N", "<= N" or "< N".
figure() {
	print_line "$1" "$2" 0 "${@:3}"
}

# fine_figure LABEL NAME [UNIT [TARGET]]: the same, with two decimals.
fine_figure() {
	print_line "$1" "$2" 2 "${@:3}"
}

# derive NAME A B EXPRESSION: a new sample from each round's a and b, so that drift cancels.
derive() {
	local derived

	derived=$(awk -v name="$1" -v first="$2" -v second="$3" '
		$1 == name { known = 1 }
		$1 == first { firsts[++f] = $2 }
		$1 == second { seconds[++s] = $2 }
		END {
			for (i = 1; !known && f == s && i <= f; i++) {
				a = firsts[i]
				b = seconds[i]
				print name, '"$4"'
			}
		}' "$samples")
	echo "$derived" >>"$samples"
}

# ratio LABEL NAME PEER-NAME times|% [TARGET]
ratio() {
	local scale=1

	[[ $4 != % ]] || scale=100
	derive "$2/$3" "$2" "$3" "$scale * a / b"
	fine_figure "$1" "$2/$3" "${@:4}"
}
