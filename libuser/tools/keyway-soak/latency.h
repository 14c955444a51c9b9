/* SPDX-License-Identifier: BSD-2-Clause */
/* The distribution of latencies, in seconds, in a fixed amount of memory. */
#ifndef SOAK_LATENCY_H
#define SOAK_LATENCY_H

#include <stdint.h>

/* Each is half a percent wider than the last: from a microsecond to beyond any time-out. */
#define LATENCY_BUCKETS 6000

/* Starts as zeroes. */
struct latency {
	uint64_t count;
	double sum, min, max;
	uint64_t buckets[LATENCY_BUCKETS];
};

void latency_add(struct latency *latency, double seconds);

/* 0 gives the minimum and 100 the maximum. NAN if there is nothing. */
double latency_percentile(const struct latency *latency, unsigned int percent);
double latency_mean(const struct latency *latency);

#endif
