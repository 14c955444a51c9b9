// SPDX-License-Identifier: BSD-2-Clause
/* A report as one line of JSON. keywayctl(8) lists the members. */
#include "report.h"

static void add_latency(json_object *parent, const struct latency *latency)
{
	json_object *object = json_add_object(parent, "latency_us");

	json_add_count(object, "count", latency_count(latency));
	json_add_real(object, "mean", latency_mean(latency));
	json_add_real(object, "p50", latency_percentile(latency, 500));
	json_add_real(object, "p90", latency_percentile(latency, 900));
	json_add_real(object, "p99", latency_percentile(latency, 990));
	json_add_real(object, "p999", latency_percentile(latency, 999));
}

static void add_counters(json_object *object, const struct class_counters *counters)
{
	json_add_count(object, "operations", counters->operations);
	json_add_count(object, "bytes", counters->bytes);
	json_add_count(object, "busy_ns", counters->busy_ns);
	add_latency(object, &counters->latency);
}

static void add_queue(json_object *object, const struct queue_lengths *queue)
{
	json_object *histogram;

	json_add_count(object, "samples", queue->samples);
	json_add_real(object, "mean", queue_mean(queue));
	json_add_count(object, "max", queue->longest);
	histogram = json_add_object(object, "histogram");
	for (int i = 0; i < QUEUE_BUCKETS; i++)
		json_add_count(histogram, queue_bucket_name(i).text, queue->buckets[i]);
}

static void add_class(json_object *object, const struct class_report *report, uint64_t engines)
{
	json_add_count(object, "engines", engines);
	json_add_real(object, "operations_per_second", report->operation_rate);
	json_add_real(object, "bytes_per_second", report->byte_rate);
	json_add_real(object, "utilisation", report->utilisation);
	add_counters(object, &report->change);
	add_queue(json_add_object(object, "queue"), &report->queue);
	add_counters(json_add_object(object, "total"), report->total);
}

static void add_card(json_object *array, const struct card_report *report)
{
	json_object *object = json_add_card(array, report->card);
	json_object *total = json_add_object(object, "total");

	for (int i = 0; i < CARD_COUNTERS; i++) {
		json_add_count(object, card_counters[i].name, report->changes[i]);
		json_add_count(total, card_counters[i].name, report->card->counters[i]);
	}
	for (int cls = 0; cls < KW_CLASSES; cls++)
		add_class(json_add_object(object, class_names[cls]), &report->classes[cls],
			  report->card->engines[cls]);
}

static void add_fallback(json_object *parent, const struct fallback_report *line)
{
	json_object *object = json_add_object(parent, line->reason);

	json_add_count(object, "count", line->change);
	json_add_real(object, "per_second", line->rate);
	json_add_count(object, "total", line->total);
}

void report_print_json(const struct report *report)
{
	json_object *document = json_new_document();
	json_object *cards, *arrived, *removed, *fallbacks;

	json_add_count(document, "time", report->time);
	json_add_real(document, "seconds", report->seconds);
	cards = json_add_array(document, "cards");
	arrived = json_add_array(document, "arrived");
	removed = json_add_array(document, "removed");
	fallbacks = json_add_object(document, "fallbacks");

	for (size_t i = 0; i < report->card_count; i++) {
		add_card(cards, &report->cards[i]);
		if (report->cards[i].arrived)
			json_add_text(arrived, NULL, report->cards[i].card->name.text);
	}
	for (size_t i = 0; i < report->removed_count; i++)
		json_add_text(removed, NULL, report->removed[i]);
	for (size_t i = 0; i < report->fallback_count; i++)
		add_fallback(fallbacks, &report->fallbacks[i]);
	json_print(document);
}
