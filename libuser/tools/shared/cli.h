/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tools share: arguments, short texts, the time, and errors of one line. */
#ifndef TOOLS_CLI_H
#define TOOLS_CLI_H

#include <getopt.h>
#include <stdint.h>

#define ARRAY_SIZE(array)	   (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

#define EXIT_USAGE 2

/* A state, a name or a number, as text */
struct word {
	char text[32];
};

/* What does not fit is cut off. */
PRINTF_LIKE(1, 2) struct word word_printf(const char *format, ...);

/* Each prints one line on the standard error, whatever its arguments hold. */
PRINTF_LIKE(1, 2) void complain(const char *format, ...);
PRINTF_LIKE(2, 3) _Noreturn void die(int status, const char *format, ...);

/* Returns @memory, and dies if it is NULL. */
void *allocated(void *memory);

/* Seconds on the monotonic clock */
double now(void);

/* Dies if the standard output has lost anything. */
void flush_output(void);

/* As getopt_long() with long options only, but dies on a bad one. */
int next_option(int argc, char **argv, const struct option *options);
void refuse_options(int argc, char **argv);
void refuse_further_arguments(int argc, char **argv);

/* Each dies, naming @what, unless all of @text is a number within the limits. */
uint64_t parse_whole(const char *what, const char *text, uint64_t min, uint64_t max);
double parse_real(const char *what, const char *text, double min, double max);

#endif
