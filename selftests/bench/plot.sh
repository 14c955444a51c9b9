# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # run names the benchmark's files
# Draws samples with gnuplot, into $results-NAME.svg.

# draw NAME HEIGHT DATA: reads the commands, which know DATA, with its tabs, as $data.
draw() {
	{
		cat <<-END
			set terminal svg size 760,$2 font 'sans-serif,12' background 'white' noenhanced
			set output '$results-$1.svg'
			set datafile separator tab
			set border 3 linecolor '#606060'
			set tics nomirror
			set linetype 1 linecolor '#0072b2' linewidth 2 pointtype 7 pointsize 0.6
			set linetype 2 linecolor '#d55e00' linewidth 2 pointtype 5 pointsize 0.6
			set linetype 3 linecolor '#009e73' linewidth 2 pointtype 9 pointsize 0.7
			set linetype 4 linecolor '#707070' linewidth 2 pointtype 13 pointsize 0.7
			\$data << DATA
			$3
			DATA
		END
		cat
	} | gnuplot || die "gnuplot could not draw $results-$1.svg"
}

# row LABEL NAME: a label or a number, then the sample's median and range.
row() {
	local numbers

	numbers=$(statistics "$2")
	printf '%s\t%s\n' "$1" "${numbers// /$'\t'}"
}

# plot_bars NAME TITLE AXIS ROWS: a bar for each row, in grey if its label says "published".
plot_bars() {
	local count

	count=$(wc -l <<<"$4")
	draw "$1" $((110 + 34 * count)) "$4" <<-END
		set title "$2"
		set xlabel "$3"
		set xrange [0:*]
		set yrange [$count - 0.5:-0.5]
		set grid xtics
		unset key
		plot \$data using (0):0:(0):2:(\$0 - 0.3):(\$0 + 0.3): \\
			(strstrt(strcol(1), "published") ? 0xb0b0b0 : 0x56b4e9):ytic(1) \\
			with boxxyerror fillstyle solid noborder linecolor rgb variable, \\
			'' using 2:0:3:4 with xerrorbars linecolor 'black' pointtype -1
	END
}

# plot_lines NAME TITLE X-AXIS Y-AXIS SETTINGS [LABEL ROWS]...
plot_lines() {
	local name=$1 title=$2 x=$3 y=$4 settings=$5 data='' lines='' index=0

	shift 5
	for (( ; $#; index++)); do
		data+=$2$'\n\n\n'
		lines+="${lines:+, }\$data index $index with yerrorlines title \"$1\""
		shift 2
	done
	draw "$name" 420 "$data" <<-END
		set title "$title"
		set xlabel "$x"
		set ylabel "$y"
		set grid
		set key below height 1
		$settings
		plot $lines
	END
}

# plot_map NAME TITLE X-AXIS Y-AXIS ROWS: a row is x, y, their labels and a ratio. Blue is above 1.
plot_map() {
	draw "$1" 320 "$5" <<-END
		set title "$2"
		set xlabel "$3"
		set ylabel "$4"
		set palette defined (-1 '#e69f00', 0 'white', 1 '#56b4e9')
		set cbrange [-3:3]
		set autoscale fix
		set xtics font ',10' scale 0
		set ytics scale 0
		unset colorbox
		unset key
		plot \$data using 1:2:(0.5):(0.5):(log(\$5) / log(2)):xtic(3):ytic(4) \\
			with boxxyerror fillstyle solid noborder linecolor palette, \\
			'' using 1:2:(sprintf(\$5 < 9.95 ? "%.1f" : "%.0f", \$5)) with labels font ',10'
	END
}

# Every figure that has a target, as a percentage of it.
plot_targets() {
	local rows

	rows=$(jq -r '.figures[] | select(.target) | (.target | sub(".* "; "") | tonumber) as $goal |
		["\(.sample) \(.target)", ((.median, .least, .most) * 100 / $goal)] | @tsv' "$results.json")
	[[ -z $rows ]] ||
		plot_bars targets "Benchmark '$benchmark'" "Per cent of the target: median and range" "$rows"
}
