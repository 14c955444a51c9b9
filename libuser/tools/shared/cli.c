// SPDX-License-Identifier: BSD-2-Clause
/* Errors, each of one line, including those of the command line. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli.h"

struct word word_printf(const char *format, ...)
{
	va_list arguments;
	struct word word;

	va_start(arguments, format);
	vsnprintf(word.text, sizeof(word.text), format, arguments);
	va_end(arguments);
	return word;
}

PRINTF_LIKE(1, 0) static void print_error(const char *format, va_list arguments)
{
	char line[512];

	vsnprintf(line, sizeof(line), format, arguments);
	for (char *c = line; *c; c++) {
		if (iscntrl((unsigned char)*c))
			*c = '?';
	}
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
}

void complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_error(format, arguments);
	va_end(arguments);
}

void die(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_error(format, arguments);
	va_end(arguments);
	exit(status);
}

void *allocated(void *memory)
{
	if (!memory)
		die(EXIT_FAILURE, "out of memory");
	return memory;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		die(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
}

int next_option(int argc, char **argv, const struct option *options)
{
	int option;

	opterr = 0;
	option = getopt_long(argc, argv, ":", options, NULL);
	if (option == ':')
		die(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
	if (option != '?')
		return option;
	if (!strncmp(argv[optind - 1], "--", 2))
		die(EXIT_USAGE, "%s has no option '%s'", argv[0], argv[optind - 1]);
	die(EXIT_USAGE, "%s has no option '-%c'", argv[0], optopt);
}

void refuse_options(int argc, char **argv)
{
	static const struct option none[] = { {} };

	next_option(argc, argv, none);
}

void refuse_further_arguments(int argc, char **argv)
{
	if (optind < argc)
		die(EXIT_USAGE, "%s has no use for the argument '%s'", argv[0], argv[optind]);
}

uint64_t parse_whole(const char *what, const char *text, uint64_t min, uint64_t max)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || number < min || number > max)
		die(EXIT_USAGE,
		    "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
		    min, max, text);
	return number;
}

double parse_real(const char *what, const char *text, double min, double max)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || *end || !(number >= min && number <= max))
		die(EXIT_USAGE, "%s must be from %.10g to %.10g, not '%s'", what, min, max, text);
	return number;
}
