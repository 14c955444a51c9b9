#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The linter's check of includes, on a small tree of two layers.

source "$(dirname "$0")/../lib/test.sh"

checker=$PWD/scripts/check-includes

make_tree() {
	cd "$tmp"
	mkdir -p src/{high,low}
	printf '%s\n' '# a comment' 'src/high: src/low' 'src/low:' >layers
	touch src/high/{a,b}.{c,h} src/low/c.{c,h}
	printf '#include %s\n' '<stdio.h>' '"a.h"' '"b.h"' '"src/low/c.h"' >src/high/a.c
}

check() {
	"$checker" layers src/*/*.[ch]
}

includes_that_go_down_pass() {
	make_tree
	expect_status 0 check
}

an_upward_include_fails() {
	make_tree
	echo "#include $1" >src/low/c.h
	expect_failure 'src/low/c.h: includes src/high/b.h, but src/low may not' check
}

two_files_that_include_each_others_header_fail() {
	make_tree
	echo '#include "a.h"' >src/high/b.c
	expect_failure 'a cycle of files.*src/high/b' check
}

a_cycle_in_the_table_fails() {
	make_tree
	sed -i 's,^src/low:,& src/high,' layers
	expect_failure 'a cycle of folders' check
}

a_named_header_is_allowed_without_its_folder() {
	make_tree
	sed -i 's,^src/low:,& src/high/b.h,' layers
	echo '#include "src/high/b.h"' >src/low/c.h
	expect_status 0 check
	touch src/high/d.h
	echo '#include "src/high/d.h"' >src/low/c.h
	expect_failure 'includes src/high/d.h, but src/low may not' check
}

a_folder_that_the_table_lacks_fails() {
	make_tree
	install -D /dev/null src/new/d.c
	expect_failure 'src/new/d.c: its folder is not in layers' check
}

run_cases includes_that_go_down_pass \
	"an_upward_include_fails "{"'\"src/high/b.h\"'","'\"../high/b.h\"'","'<high/b.h>'"} \
	two_files_that_include_each_others_header_fail \
	a_cycle_in_the_table_fails \
	a_named_header_is_allowed_without_its_folder \
	a_folder_that_the_table_lacks_fails
