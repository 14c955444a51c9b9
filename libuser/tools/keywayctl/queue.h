/* SPDX-License-Identifier: BSD-2-Clause */
/* The length of each card's queues, sampled through an interval. */
#ifndef KEYWAYCTL_QUEUE_H
#define KEYWAYCTL_QUEUE_H

#include "cards.h"

/* Lengths 0, 1, 2-3, 4-7 and so on; the last bucket has no limit. */
#define QUEUE_BUCKETS 14

struct queue_lengths {
	uint64_t buckets[QUEUE_BUCKETS];
	uint64_t samples, sum, longest;
};

struct card_queues {
	struct queue_lengths classes[KW_CLASSES];
};

/* Samples until the monotonic time @end. Returns an entry for each card, which the caller frees. */
struct card_queues *queues_watch(const struct cards *cards, double end);

/* NaN without a sample */
double queue_mean(const struct queue_lengths *lengths);
/* The bucket's lengths, such as "4-7" */
struct word queue_bucket_name(int bucket);

#endif
