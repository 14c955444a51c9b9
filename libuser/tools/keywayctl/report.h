/* SPDX-License-Identifier: BSD-2-Clause */
/* What happened between two snapshots. A report points into both. */
#ifndef KEYWAYCTL_REPORT_H
#define KEYWAYCTL_REPORT_H

#include <time.h>

#include "queue.h"
#include "snapshot.h"

struct class_report {
	const struct class_counters *total;
	struct class_counters change;
	double operation_rate, byte_rate;
	double utilisation; /* 0 to 1 */
	struct queue_lengths queue;
};

struct card_report {
	const struct card *card;
	bool arrived;
	uint64_t changes[CARD_COUNTERS];
	struct class_report classes[KW_CLASSES];
};

struct fallback_report {
	const char *reason;
	uint64_t total, change;
	double rate;
};

struct report {
	time_t time;
	double seconds;
	struct card_report *cards;
	const char **removed; /* names of cards */
	struct fallback_report *fallbacks;
	size_t card_count, removed_count, fallback_count;
};

/* @queues has an entry for each card of @before. */
struct report report_make(const struct snapshot *before, const struct card_queues *queues,
			  const struct snapshot *after);
void report_free(struct report *report);

void report_print_table(const struct report *report);
void report_print_json(const struct report *report);
void report_print_prometheus(const struct report *report);

#endif
