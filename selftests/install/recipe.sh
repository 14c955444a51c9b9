# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the manual's commands as they stand, so that the two cannot drift apart.

manual=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../Documentation")
recipe_shell=(bash)

# recipe_text NAME: the code block that is named recipe-NAME.
recipe_text() {
	awk -v "name=recipe-$1" '
		/^[^ ]/ { inside = 0 }
		inside && NF { print substr($0, 4) }
		$1 == ":name:" && $2 == name { inside = 1 }' "$manual"/*.rst
}

# follow_recipe NAME [ANSWER]: runs it, and gives ANSWER (y) to every question.
follow_recipe() {
	local commands

	commands=$(recipe_text "$1")
	[[ $commands ]] || fail "the manual has no recipe-$1"
	"${recipe_shell[@]}" -exc "$commands" < <(yes "${2:-y}" 2>/dev/null || true)
}
