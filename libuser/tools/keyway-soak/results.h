/* SPDX-License-Identifier: BSD-2-Clause */
/* What became of the connections. */
#ifndef SOAK_RESULTS_H
#define SOAK_RESULTS_H

#include <stdbool.h>
#include <stddef.h>

#include "latency.h"

#define NAME_SIZE 48

/* These two are compared as bytes, so they start as zeroes. */
struct negotiated {
	char protocol[NAME_SIZE], cipher[NAME_SIZE], group[NAME_SIZE];
	char signature[NAME_SIZE], key[NAME_SIZE];
};

struct failure {
	char cause[16], detail[128];
};

/* How often each distinct value came, in order of first appearance */
struct tally {
	struct tally *next;
	uint64_t count;
	union {
		struct negotiated negotiated;
		struct failure failure;
	};
};

struct results {
	double seconds;
	uint64_t completed, unmeasured, failed, peak_connections;
	bool interrupted;
	struct latency latency;
	struct tally *negotiated, *failures;
};

/* @negotiated is NULL for a handshake that was abandoned. */
void results_add_success(struct results *results, double latency,
			 const struct negotiated *negotiated);
void results_add_failure(struct results *results, const struct failure *failure);

#endif
