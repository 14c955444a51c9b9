/* SPDX-License-Identifier: BSD-2-Clause */
/* The command line. */
#ifndef SOAK_OPTIONS_H
#define SOAK_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum abandon {
	ABANDON_NEVER,
	ABANDON_AT_HELLO,
	ABANDON_AT_REPLY,
};

/* Times are in seconds. What was not given, and has no default, is 0 or NULL. */
struct options {
	const char *target;
	uint64_t clients; /* in a ramp, every connection is one */
	uint64_t count;
	double time, warm_up, timeout;
	double ramp, hold;
	const char *get;
	enum abandon abandon;
	int protocol;
	const char *cipher, *group, *sigalgs;
	const char *ca, *sni, *cert, *key;
	bool json, quiet;
};

/* Dies on a bad argument. */
struct options options_parse(int argc, char **argv);

#endif
