// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl stats: a report for each interval. */
#include <limits.h>
#include <stdlib.h>

#include "keywayctl.h"
#include "report.h"

#define MIN_INTERVAL 0.1
#define MAX_INTERVAL 86400.0
#define FOR_EVER     0

struct settings {
	void (*print)(const struct report *report);
	double interval;
	unsigned long count;
};

static struct settings parse_arguments(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "prometheus", no_argument, NULL, 'p' },
		{},
	};
	struct settings settings = { .print = report_print_table, .interval = 1, .count = 1 };
	int option, format = 0;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (format && format != option)
			die(EXIT_USAGE, "--json and --prometheus exclude each other");
		format = option;
		settings.print = option == 'j' ? report_print_json : report_print_prometheus;
	}
	if (optind < argc) {
		settings.interval = parse_real("the interval in seconds", argv[optind++],
					       MIN_INTERVAL, MAX_INTERVAL);
		settings.count = FOR_EVER;
	}
	if (optind < argc)
		settings.count = parse_whole("the count", argv[optind++], 1, ULONG_MAX);
	refuse_further_arguments(argc, argv);
	return settings;
}

int stats_main(int argc, char **argv)
{
	struct settings settings = parse_arguments(argc, argv);
	struct snapshot before;
	double end;

	require_driver();
	before = snapshot_take();
	end = before.time;
	for (unsigned long done = 0; settings.count == FOR_EVER || done < settings.count; done++) {
		struct card_queues *queues;
		struct snapshot after;
		struct report report;

		/* Keep to the beat, but do not rush to catch up after being stopped. */
		end += settings.interval;
		if (end < before.time + settings.interval / 2)
			end = before.time + settings.interval;

		queues = queues_watch(&before.cards, end);
		after = snapshot_take();
		report = report_make(&before, queues, &after);
		settings.print(&report);
		flush_output();

		report_free(&report);
		free(queues);
		snapshot_free(&before);
		before = after;
	}
	snapshot_free(&before);
	return EXIT_SUCCESS;
}
