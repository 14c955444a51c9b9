// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "keywayctl.h"
#include "report.h"

/* A counter that went back, as no driver's should, must not show as a vast rate. */
static uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

/* By identity, because a new card may have taken the name of one that left. */
static ssize_t index_of(const struct cards *cards, const struct card *wanted)
{
	for_each_card(card, cards) {
		if (card->identity == wanted->identity)
			return card - cards->card;
	}
	return -1;
}

static void compare_class(struct class_report *report, const struct class_counters *before,
			  uint64_t engines, double seconds)
{
	const struct class_counters *after = report->total;
	struct class_counters *change = &report->change;

	change->operations = growth(before->operations, after->operations);
	change->bytes = growth(before->bytes, after->bytes);
	change->busy_ns = growth(before->busy_ns, after->busy_ns);
	change->latency.total_ns = growth(before->latency.total_ns, after->latency.total_ns);
	for (int i = 0; i < LATENCY_BUCKETS; i++)
		change->latency.buckets[i] = growth(before->latency.buckets[i],
						    after->latency.buckets[i]);

	report->operation_rate = (double)change->operations / seconds;
	report->byte_rate = (double)change->bytes / seconds;
	/* An operation's time is added when it ends, so an interval can get more than its share. */
	if (engines)
		report->utilisation =
			fmin((double)change->busy_ns / 1e9 / seconds / (double)engines, 1);
}

/* A card that arrived meanwhile counts from zero, as its counters do. */
static void compare_card(struct card_report *report, const struct snapshot *before,
			 const struct card_queues *queues, double seconds)
{
	static const struct card_work no_work;
	static const struct card no_card;
	ssize_t index = index_of(&before->cards, report->card);
	const struct card *card = index < 0 ? &no_card : &before->cards.card[index];
	const struct card_work *work = index < 0 ? &no_work : &before->work[index];

	report->arrived = index < 0;
	for (int i = 0; i < CARD_COUNTERS; i++)
		report->changes[i] = growth(card->counters[i], report->card->counters[i]);
	for (int cls = 0; cls < KW_CLASSES; cls++) {
		compare_class(&report->classes[cls], &work->classes[cls],
			      report->card->engines[cls], seconds);
		if (!report->arrived)
			report->classes[cls].queue = queues[index].classes[cls];
	}
}

static uint64_t earlier_count(const struct fallbacks *before, const struct fallbacks *after,
			      const char *reason)
{
	for (size_t i = 0; before->identity == after->identity && i < before->count; i++) {
		if (!strcmp(before->fallback[i].reason.text, reason))
			return before->fallback[i].count;
	}
	return 0;
}

static void compare_fallbacks(struct report *report, const struct fallbacks *before,
			      const struct fallbacks *after)
{
	report->fallbacks = allocated(calloc(after->count + 1, sizeof(*report->fallbacks)));
	report->fallback_count = after->count;
	for (size_t i = 0; i < after->count; i++) {
		struct fallback_report *line = &report->fallbacks[i];

		line->reason = after->fallback[i].reason.text;
		line->total = after->fallback[i].count;
		line->change = growth(earlier_count(before, after, line->reason), line->total);
		line->rate = (double)line->change / report->seconds;
	}
}

struct report report_make(const struct snapshot *before, const struct card_queues *queues,
			  const struct snapshot *after)
{
	struct report report = {
		.time = time(NULL),
		.seconds = after->time - before->time,
		.cards = allocated(calloc(after->cards.count + 1, sizeof(struct card_report))),
		.card_count = after->cards.count,
		.removed = allocated(calloc(before->cards.count + 1, sizeof(const char *))),
	};

	for (size_t i = 0; i < report.card_count; i++) {
		report.cards[i].card = &after->cards.card[i];
		for (int cls = 0; cls < KW_CLASSES; cls++)
			report.cards[i].classes[cls].total = &after->work[i].classes[cls];
		compare_card(&report.cards[i], before, queues, report.seconds);
	}
	for_each_card(card, &before->cards) {
		if (index_of(&after->cards, card) < 0)
			report.removed[report.removed_count++] = card->name.text;
	}
	compare_fallbacks(&report, &before->fallbacks, &after->fallbacks);
	return report;
}

void report_free(struct report *report)
{
	free(report->cards);
	free(report->removed);
	free(report->fallbacks);
}
