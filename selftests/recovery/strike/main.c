// SPDX-License-Identifier: GPL-2.0
/* Inflicts faults on cards that are under load, and checks how the driver recovers. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "campaign.h"
#include "kinds.h"

#define MAX_TRIES 10

static const char usage[] = "usage: strike KIND | strike campaign COUNT SEED | strike list";

static unsigned long parse_whole(const char *argument)
{
	char *end;
	unsigned long value = strtoul(argument, &end, 0);

	if (end == argument || *end || *argument == '-')
		errx(2, "'%s' is not a number", argument);
	return value;
}

/* The last request can finish just before the fault, which then proves too little. */
static void strike_until_it_hits(const struct kind *kind)
{
	struct card card = { .slot = 0 };

	if (!card_find(&card))
		errx(1, "the driver has no card in the first slot");
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		struct outcome outcome = strike(&card, kind);

		if (*outcome.problem.is)
			errx(1, "%s: %s", kind->name, outcome.problem.is);
		if (kind->effect != REPLAYED || outcome.replayed)
			return;
	}
	errx(1, "%s: nothing was replayed in %d tries", kind->name, MAX_TRIES);
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	if (argc == 4 && !strcmp(argv[1], "campaign"))
		return !run_campaign(parse_whole(argv[2]), parse_whole(argv[3]));
	if (argc != 2)
		errx(2, usage);

	for (const struct kind *kind = kinds; kind->name; kind++) {
		if (!strcmp(argv[1], "list")) {
			puts(kind->name);
		} else if (!strcmp(argv[1], kind->name)) {
			strike_until_it_hits(kind);
			return 0;
		}
	}
	if (strcmp(argv[1], "list") != 0)
		errx(2, "no kind of fault is called '%s'", argv[1]);
	return 0;
}
