// SPDX-License-Identifier: BSD-2-Clause
/* A report for people. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "report.h"

#define ROW_FORMAT "%-9s %-10s %-6s %11s %8s %8s %5s %7s %7s %7s %7s %6s\n"

static struct word number(double value, int decimals, const char *unit)
{
	return isnan(value) ? word_printf("-") : word_printf("%.*f%s", decimals, value, unit);
}

static struct word duration(double us)
{
	if (isinf(us))
		return (struct word){ ">4.2s" };
	if (us >= 1e6)
		return number(us / 1e6, 1, "s");
	if (us >= 1e3)
		return number(us / 1e3, us < 1e5, "ms");
	return number(us, 0, "us");
}

static void print_class(const struct card_report *card, int cls)
{
	const struct class_report *report = &card->classes[cls];
	const struct latency *latency = &report->change.latency;

	printf(ROW_FORMAT, card->card->name.text, card->card->state.text, class_names[cls],
	       number((double)report->total->operations, 0, "").text,
	       number(report->operation_rate, report->operation_rate < 100, "").text,
	       number(report->byte_rate / (1 << 20), 2, "").text,
	       number(100 * report->utilisation, 0, "%").text, duration(latency_mean(latency)).text,
	       duration(latency_percentile(latency, 500)).text,
	       duration(latency_percentile(latency, 900)).text,
	       duration(latency_percentile(latency, 990)).text,
	       number(queue_mean(&report->queue), 1, "").text);
}

static void print_queue(const struct card_report *card, int cls)
{
	const struct queue_lengths *queue = &card->classes[cls].queue;

	if (!queue->longest)
		return;
	printf("%s %s queue length:", card->card->name.text, class_names[cls]);
	for (int i = 0; i < QUEUE_BUCKETS; i++) {
		if (queue->buckets[i])
			printf("  [%s] %.1f%%", queue_bucket_name(i).text,
			       100.0 * (double)queue->buckets[i] / (double)queue->samples);
	}
	printf("  longest %" PRIu64 "\n", queue->longest);
}

static void print_events(const struct card_report *card)
{
	const char *name = card->card->name.text;
	bool any = false;

	if (card->arrived)
		printf("%s arrived\n", name);
	for (int i = 0; i < CARD_COUNTERS; i++) {
		if (i == COUNTER_COMPLETED || !card->changes[i])
			continue;
		if (!any)
			printf("%s events:", name);
		printf("  %s +%" PRIu64, card_counters[i].name, card->changes[i]);
		if (i == COUNTER_FAULTS)
			printf(" (%s)", card->card->last_fault.text);
		any = true;
	}
	if (any)
		putchar('\n');
}

static void print_fallbacks(const struct report *report)
{
	bool any = false;

	printf("CPU fallbacks:");
	for (size_t i = 0; i < report->fallback_count; i++) {
		const struct fallback_report *line = &report->fallbacks[i];

		if (line->total)
			printf("  %s %.1f/s (%" PRIu64 " in all)", line->reason, line->rate,
			       line->total);
		any |= line->total > 0;
	}
	puts(any ? "" : "  none");
}

void report_print_table(const struct report *report)
{
	char time[32];
	struct tm local;

	strftime(time, sizeof(time), "%F %T", localtime_r(&report->time, &local));
	printf("%s, over %.2f s\n", time, report->seconds);
	printf(ROW_FORMAT, "CARD", "STATE", "CLASS", "TOTAL", "OPS/S", "MIB/S", "BUSY", "MEAN",
	       "P50", "P90", "P99", "QUEUE");
	for (size_t i = 0; i < report->card_count; i++) {
		for (int cls = 0; cls < KW_CLASSES; cls++)
			print_class(&report->cards[i], cls);
	}
	for (size_t i = 0; i < report->removed_count; i++)
		printf("%s was removed\n", report->removed[i]);
	for (size_t i = 0; i < report->card_count; i++) {
		for (int cls = 0; cls < KW_CLASSES; cls++)
			print_queue(&report->cards[i], cls);
		print_events(&report->cards[i]);
	}
	print_fallbacks(report);
	putchar('\n');
}
