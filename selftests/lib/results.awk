# SPDX-License-Identifier: GPL-2.0
# Judges the output of run-tests. Takes the variables title, status (the rig's) and seconds,
# prints a report, and writes "PASSED FAILED SKIPPED" to the file named by totals.

# Reports a failure with what was printed since the last result, of which it shows the end.
function fail(what, most,    i) {
	failed++
	failed_here++
	report = report "\n  failed: " what
	for (i = lines > most ? lines - most : 0; i < lines; i++)
		report = report "\n      " recent[i]
	lines = 0
}

function skip(what) {
	skipped++
	sub(/ *# *[Ss][Kk][Ii][Pp] */, ": ", what)
	report = report "\n  skipped: " test what
}

function end_test(code) {
	if (plan < 0)
		fail(test ": printed no plan (exit status " code ")", 40)
	else if (plan != results)
		fail(test ": " results " of " plan " results (exit status " code ")", 40)
	else if (code != 0 && !(code == 4 && skipped > skipped_before) && !failed_here)
		fail(test ": exit status " code, 40)
	else if (!results && skipped == skipped_before)
		fail(test ": ran nothing, and gave no reason", 40)
	test = ""
}

BEGIN { lines = 0 }

/^@@ begin / {
	test = substr($0, 10)
	plan = -1
	results = failed_here = lines = 0
	skipped_before = skipped + 0
	next
}

/^@@ end / { end_test($3); next }
/^@@ done/ { done = 1; next }

test != "" && /^1\.\.[0-9]+/ {
	plan = substr($1, 4) + 0
	if (!plan && toupper($0) ~ /# *SKIP/)
		skip(substr($0, 5))
	next
}

test != "" && /^(not )?ok( |$)/ {
	results++
	name = $0
	sub(/^(not )?ok *[0-9]* *(- )?/, "", name)
	if ($1 == "not")
		fail(test ": " name, 40)
	else if (toupper(name) ~ /# *(SKIP|XFAIL|TODO)/)
		skip(" " name)
	else
		passed++
	lines = 0
	next
}

test != "" && /^Bail out!/ { fail(test ": " $0, 40); next }

NF { recent[lines++] = $0 }

END {
	if (status == 124)
		fail("timed out" (test == "" ? "" : " in " test), 250)
	else if (status != 0 || !done)
		fail("the run ended with status " status (test == "" ? "" : " in " test), 250)
	printf "%s %-32s %4d s  %d ok, %d not ok, %d skips%s\n", failed ? "FAIL" : "ok  ", title,
		seconds, passed, failed, skipped, report
	print passed + 0, failed + 0, skipped + 0 > totals
}
