// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <stdio.h>

#include "libuser/tools/shared/cli.h"
#include "libuser/tools/shared/json.h"
#include "report.h"

#define MILLISECONDS 1e3

static const struct {
	const char *name;
	unsigned int percent;
} percentiles[] = { { "min", 0 }, { "p50", 50 }, { "p90", 90 }, { "p99", 99 }, { "max", 100 } };

static double rate(const struct results *results)
{
	return results->completed ? results->completed / results->seconds : 0;
}

static void print_latency(const struct latency *latency)
{
	printf("latency, ms  mean %.2f", latency_mean(latency) * MILLISECONDS);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		printf(", %s %.2f", percentiles[i].name,
		       latency_percentile(latency, percentiles[i].percent) * MILLISECONDS);
	putchar('\n');
}

void report_text(const char *target, const struct results *results)
{
	printf("target       %s%s\n", target, results->interrupted ? " (interrupted)" : "");
	printf("completed    %" PRIu64 " in %.2f s, up to %" PRIu64 " at a time",
	       results->completed, results->seconds, results->peak_connections);
	if (results->unmeasured)
		printf("; %" PRIu64 " more unmeasured", results->unmeasured);
	printf("\nrate         %.1f a second\n", rate(results));
	if (results->completed)
		print_latency(&results->latency);
	for (const struct tally *t = results->negotiated; t; t = t->next)
		printf("negotiated   %s %s, group %s, signature %s, key %s (%" PRIu64 ")\n",
		       t->negotiated.protocol, t->negotiated.cipher, t->negotiated.group,
		       t->negotiated.signature, t->negotiated.key, t->count);
	printf("failed       %" PRIu64 "\n", results->failed);
	for (const struct tally *t = results->failures; t; t = t->next)
		printf("             %s: %s (%" PRIu64 ")\n", t->failure.cause, t->failure.detail,
		       t->count);
}

static void add_latency(json_object *object, const struct latency *latency)
{
	json_add_real(object, "mean", latency_mean(latency) * MILLISECONDS);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		json_add_real(object, percentiles[i].name,
			      latency_percentile(latency, percentiles[i].percent) * MILLISECONDS);
}

static void add_negotiated(json_object *array, const struct tally *list)
{
	for (; list; list = list->next) {
		json_object *object = json_add_object(array, NULL);

		json_add_text(object, "protocol", list->negotiated.protocol);
		json_add_text(object, "cipher", list->negotiated.cipher);
		json_add_text(object, "group", list->negotiated.group);
		json_add_text(object, "signature", list->negotiated.signature);
		json_add_text(object, "key", list->negotiated.key);
		json_add_count(object, "count", list->count);
	}
}

static void add_failures(json_object *array, const struct tally *list)
{
	for (; list; list = list->next) {
		json_object *object = json_add_object(array, NULL);

		json_add_text(object, "cause", list->failure.cause);
		json_add_text(object, "detail", list->failure.detail);
		json_add_count(object, "count", list->count);
	}
}

void report_json(const char *target, const struct results *results)
{
	json_object *document = json_new_document();

	json_add_text(document, "target", target);
	json_add_real(document, "seconds", results->seconds);
	json_add_count(document, "completed", results->completed);
	json_add_count(document, "unmeasured", results->unmeasured);
	json_add_count(document, "failed", results->failed);
	json_add_real(document, "rate", rate(results));
	json_add_count(document, "peak_connections", results->peak_connections);
	json_add_flag(document, "interrupted", results->interrupted);
	add_latency(json_add_object(document, "latency_ms"), &results->latency);
	add_negotiated(json_add_array(document, "negotiated"), results->negotiated);
	add_failures(json_add_array(document, "failures"), results->failures);
	json_print(document);
}
