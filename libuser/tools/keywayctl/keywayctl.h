/* SPDX-License-Identifier: BSD-2-Clause */
/* What every subcommand shares. */
#ifndef KEYWAYCTL_H
#define KEYWAYCTL_H

#include <getopt.h>

#define ARRAY_SIZE(array)	   (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

#define EXIT_USAGE 2

/* Each prints one line on the standard error, whatever its arguments hold. */
PRINTF_LIKE(1, 2) void complain(const char *format, ...);
PRINTF_LIKE(2, 3) _Noreturn void die(int status, const char *format, ...);

/* Returns @memory, and dies if it is NULL. */
void *allocated(void *memory);

/* Dies if the standard output has lost anything. */
void flush_output(void);

/* As getopt_long() with long options only, but dies on a bad one. */
int next_option(int argc, char **argv, const struct option *options);
void refuse_options(int argc, char **argv);
void refuse_further_arguments(int argc, char **argv);

/* argv[0] is the subcommand's name. Each returns the exit status. */
int list_main(int argc, char **argv);
int stats_main(int argc, char **argv);
int online_main(int argc, char **argv);
int offline_main(int argc, char **argv);
int reset_main(int argc, char **argv);
int selftest_main(int argc, char **argv);
int doctor_main(int argc, char **argv);

#endif
