// SPDX-License-Identifier: BSD-2-Clause
/*
 * A report in Prometheus's text format. Counters and the latency histogram run from probe, and
 * gauges cover the interval. Label values are names that the kernel chose, and need no escaping.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "keywayctl.h"
#include "report.h"

/* One class of one card, in one metric */
struct series {
	const char *metric;
	char labels[96];
	const struct class_report *report;
	uint64_t engines;
};

static void print_heading(const char *metric, const char *type, const char *help)
{
	printf("# HELP keyway_%s %s\n# TYPE keyway_%s %s\n", metric, help, metric, type);
}

static void print_count(const struct series *series, const char *suffix, uint64_t count)
{
	printf("keyway_%s%s{%s} %" PRIu64 "\n", series->metric, suffix, series->labels, count);
}

static void print_real(const struct series *series, const char *suffix, double value)
{
	if (!isnan(value))
		printf("keyway_%s%s{%s} %.15g\n", series->metric, suffix, series->labels, value);
}

static void print_engines(const struct series *series)
{
	print_count(series, "", series->engines);
}

static void print_operations(const struct series *series)
{
	print_count(series, "", series->report->total->operations);
}

static void print_bytes(const struct series *series)
{
	print_count(series, "", series->report->total->bytes);
}

static void print_busy_time(const struct series *series)
{
	print_real(series, "", (double)series->report->total->busy_ns / 1e9);
}

static void print_utilisation(const struct series *series)
{
	print_real(series, "", series->report->utilisation);
}

static void print_latency(const struct series *series)
{
	const struct latency *latency = &series->report->total->latency;
	uint64_t count = 0;

	for (int i = 0; i < LATENCY_BUCKETS; i++) {
		double us = latency_limit(i);
		struct word limit = isfinite(us) ? word_printf("%.7g", us / 1e6) :
						   word_printf("+Inf");

		count += latency->buckets[i];
		printf("keyway_%s_bucket{%s,le=\"%s\"} %" PRIu64 "\n", series->metric,
		       series->labels, limit.text, count);
	}
	print_real(series, "_sum", (double)latency->total_ns / 1e9);
	print_count(series, "_count", count);
}

static void print_queue_mean(const struct series *series)
{
	print_real(series, "", queue_mean(&series->report->queue));
}

static void print_queue_shares(const struct series *series)
{
	const struct queue_lengths *queue = &series->report->queue;

	for (int i = 0; queue->samples && i < QUEUE_BUCKETS; i++)
		printf("keyway_%s{%s,length=\"%s\"} %.6g\n", series->metric, series->labels,
		       queue_bucket_name(i).text,
		       (double)queue->buckets[i] / (double)queue->samples);
}

static const struct class_metric {
	const char *name, *type, *help;
	void (*print)(const struct series *series);
} class_metrics[] = {
	{ "engines", "gauge", "Engines of the class.", print_engines },
	{ "operations_total", "counter", "Requests completed.", print_operations },
	{ "bytes_total", "counter", "Input bytes of the requests completed.", print_bytes },
	{ "busy_seconds_total", "counter", "Time worked, added over engines.", print_busy_time },
	{ "utilisation_ratio", "gauge", "Share of the interval worked.", print_utilisation },
	{ "latency_seconds", "histogram", "Time from submission to completion.", print_latency },
	{ "queue_length_mean", "gauge", "Mean of the pending requests.", print_queue_mean },
	{ "queue_length_ratio", "gauge", "Share of the interval with this many requests pending.",
	  print_queue_shares },
};

static void print_class_metric(const struct report *report, const struct class_metric *metric)
{
	print_heading(metric->name, metric->type, metric->help);
	for (size_t i = 0; i < report->card_count; i++) {
		const struct card_report *card = &report->cards[i];

		for (int cls = 0; cls < KW_CLASSES; cls++) {
			struct series series = { .metric = metric->name,
						 .report = &card->classes[cls],
						 .engines = card->card->engines[cls] };

			snprintf(series.labels, sizeof(series.labels), "card=\"%s\",class=\"%s\"",
				 card->card->name.text, class_names[cls]);
			metric->print(&series);
		}
	}
}

static void print_card_counter(const struct report *report, int counter)
{
	struct word metric = word_printf("%s_total", card_counters[counter].name);

	print_heading(metric.text, "counter", card_counters[counter].meaning);
	for (size_t i = 0; i < report->card_count; i++) {
		const struct card *card = report->cards[i].card;

		printf("keyway_%s{card=\"%s\"} %" PRIu64 "\n", metric.text, card->name.text,
		       card->counters[counter]);
	}
}

static void print_card_states(const struct report *report)
{
	print_heading("card_info", "gauge", "Where each card is, and how it is.");
	for (size_t i = 0; i < report->card_count; i++) {
		const struct card *card = report->cards[i].card;

		printf("keyway_card_info{card=\"%s\",pci_address=\"%s\",", card->name.text,
		       card->address.text);
		printf("state=\"%s\",last_fault=\"%s\"} 1\n", card->state.text,
		       card->last_fault.text);
	}
	print_heading("card_online", "gauge", "1 if the card is fully in service.");
	for (size_t i = 0; i < report->card_count; i++) {
		const struct card *card = report->cards[i].card;

		printf("keyway_card_online{card=\"%s\"} %d\n", card->name.text,
		       !strcmp(card->state.text, "online"));
	}
}

void report_print_prometheus(const struct report *report)
{
	print_heading("cards", "gauge", "Cards that the driver has.");
	printf("keyway_cards %zu\n", report->card_count);
	print_card_states(report);
	for (int i = 0; i < CARD_COUNTERS; i++)
		print_card_counter(report, i);
	for (size_t i = 0; i < ARRAY_SIZE(class_metrics); i++)
		print_class_metric(report, &class_metrics[i]);

	print_heading("fallbacks_total", "counter", "Requests that went to the CPU.");
	for (size_t i = 0; i < report->fallback_count; i++)
		printf("keyway_fallbacks_total{reason=\"%s\"} %" PRIu64 "\n",
		       report->fallbacks[i].reason, report->fallbacks[i].total);
	putchar('\n');
}
