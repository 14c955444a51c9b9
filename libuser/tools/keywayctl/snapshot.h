/* SPDX-License-Identifier: BSD-2-Clause */
/* Every counter of the driver and its cards, at one moment. */
#ifndef KEYWAYCTL_SNAPSHOT_H
#define KEYWAYCTL_SNAPSHOT_H

#include "cards.h"

/* Bucket i holds times under 2^i microseconds; the last has no limit. */
#define LATENCY_BUCKETS 24

struct latency {
	uint64_t buckets[LATENCY_BUCKETS];
	uint64_t total_ns;
};

struct class_counters {
	uint64_t operations, bytes, busy_ns;
	struct latency latency;
};

struct card_work {
	struct class_counters classes[KW_CLASSES];
};

struct fallback {
	struct word reason;
	uint64_t count;
};

struct fallbacks {
	ino_t identity; /* changes when the module is loaded again */
	struct fallback *fallback;
	size_t count;
};

struct snapshot {
	double time; /* monotonic seconds */
	struct cards cards;
	struct card_work *work; /* one for each card */
	struct fallbacks fallbacks;
};

/* Empty without the module. The caller frees .fallback. */
struct fallbacks fallbacks_read(void);

struct snapshot snapshot_take(void);
void snapshot_free(struct snapshot *snapshot);

uint64_t latency_count(const struct latency *latency);
/* Each is in microseconds; infinite for the last bucket, and NaN if nothing was counted. */
double latency_limit(int bucket);
double latency_mean(const struct latency *latency);
/* The limit of the bucket that holds the percentile */
double latency_percentile(const struct latency *latency, unsigned int per_mille);

#endif
