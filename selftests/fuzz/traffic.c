// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: traffic --machines N | --seconds N
 *
 * Random register and descriptor traffic against the whole device. After each
 * round, a reset must bring back a card that gives right answers.
 */
#include <inttypes.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actions.h"
#include "selftests/device/lib/samples.h"

#define ROUNDS_PER_MACHINE 50

static void run_machine(struct tally *tally)
{
	unsigned int engines = 1 + random_below(3), depth = 4 << random_below(6);
	unsigned int latency_us = random_below(4) ? 0 : 200;
	struct card card = { .iommu = !random_below(3) };
	char properties[128];

	snprintf(properties, sizeof(properties),
		 MASTER_KEYS ",engines=%u,queue-depth=%u,latency-us=%u", engines, depth,
		 latency_us);
	card_start(&card, properties);
	for (int round = 0; round < ROUNDS_PER_MACHINE; round++) {
		act_at_random(&card, tally);
		card_reset(&card);
		card.ram_used = 0;
		card_bring_up(&card);
		if (!card_works(&card))
			die("a wrong answer after round %d", round);
	}
	act_at_random(&card, tally);
	card_stop(&card);
	MUST(!__lsan_do_recoverable_leak_check());
}

/* In a process of its own, since the helpers free nothing. */
static void run_apart(uint64_t seed, struct tally *tally)
{
	pid_t child = fork();
	int status;

	if (!child) {
		random_seed(seed);
		run_machine(tally);
		_exit(EXIT_SUCCESS);
	}
	MUST(child > 0 && waitpid(child, &status, 0) == child);
	if (status)
		die("to repeat this: KEYWAY_SEED=%" PRIu64 " and --machines 1", seed);
}

static void print_counts(const char *title, const unsigned long *counts, size_t length)
{
	printf("%s, from 0:", title);
	for (size_t i = 0; i < length; i++)
		printf(" %lu", counts[i]);
	printf("\n");
}

int main(int argc, char **argv)
{
	struct tally *tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t seed = strtoull(getenv("KEYWAY_SEED") ?: "1", NULL, 0);
	uint64_t limit = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
	uint64_t start = now_ns(), machines = 0;
	bool timed = limit && !strcmp(argv[1], "--seconds");

	if (!limit || (!timed && strcmp(argv[1], "--machines") != 0))
		die("usage: %s --machines N | --seconds N", argv[0]);
	MUST(tally != MAP_FAILED);
	random_seed(0);
	/* Only the card's leaks count. */
	__lsan_disable();
	samples_get();
	__lsan_enable();
	while ((timed ? (now_ns() - start) / 1000000000 : machines) < limit)
		run_apart(seed + machines++, tally);

	printf("%" PRIu64 " machines, %lu actions\n", machines, tally->actions);
	print_counts("completions by status", tally->statuses, ARRAY_SIZE(tally->statuses));
	print_counts("rounds by fatal cause", tally->fatal_causes, ARRAY_SIZE(tally->fatal_causes));
	if (!tally->statuses[KW_STATUS_OK] || !tally->statuses[KW_STATUS_BAD_COMMAND] ||
	    !tally->fatal_causes[KW_FATAL_REGISTER])
		die("the traffic did not reach the card");
	return EXIT_SUCCESS;
}
