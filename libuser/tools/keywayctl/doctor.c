// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl doctor: follows a request's way from the bus up to user space. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "doctor.h"

static unsigned int problems;

PRINTF_LIKE(2, 0) static void print_line(const char *label, const char *format, va_list arguments)
{
	printf("%-8s ", label);
	vprintf(format, arguments);
	putchar('\n');
}

void find(enum finding finding, const char *format, ...)
{
	static const char *const labels[] = {
		[FINDING_OK] = "ok",
		[FINDING_NOTE] = "note",
		[FINDING_PROBLEM] = "PROBLEM",
	};
	va_list arguments;

	problems += finding == FINDING_PROBLEM;
	va_start(arguments, format);
	print_line(labels[finding], format, arguments);
	va_end(arguments);
}

void advise(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("      ->", format, arguments);
	va_end(arguments);
}

int doctor_main(int argc, char **argv)
{
	refuse_options(argc, argv);

	if (check_binding()) {
		struct algorithms all = algorithms_read();

		check_cards();
		check_algorithms(&all);
		check_fallbacks();
		check_sockets(&all);
		check_node();
		free(all.algorithm);
	}
	check_token();
	for (int i = optind; i < argc; i++)
		check_key_file(argv[i]);
	check_openssl();
	if (problems)
		printf("%u problem%s found.\n", problems, problems == 1 ? "" : "s");
	else
		puts("No problem found.");
	return problems ? EXIT_FAILURE : EXIT_SUCCESS;
}
