// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: sweep PREFIX CPU-DRIVER DEPTH...
 *
 * Prints the nanoseconds of CPU time that an AES-256-XTS request costs, at each size and depth:
 * with the CPU's own driver, with offload=always and with offload=auto. A line is
 * "PREFIX-cpu|card|auto-DEPTH-SIZE VALUE". Results and counters are checked.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "counters.h"
#include "selftests/crypto/ciphers.h"
#include "selftests/crypto/place.h"

/* The host's speed drifts, so the three take short turns. */
#define TURNS	2
#define TURN_MS 24

enum side {
	SIDE_CPU,
	SIDE_CARD,
	SIDE_AUTO,
	SIDES
};

static const char *const side_names[] = { "cpu", "card", "auto" };

static bool ran_on(enum side side, struct counters counted, uint64_t requests)
{
	if (side == SIDE_AUTO)
		return counted.completed + counted.fallbacks == requests;
	return counted.completed == (side == SIDE_CARD ? requests : 0) && !counted.fallbacks;
}

static struct kt_result take_turn(const struct transform *transform, enum side side,
				  const struct sample *sample, unsigned int depth)
{
	struct kt_load load = {
		.milliseconds = TURN_MS, .depth = depth, .samples = 1, .check_every = 100003
	};
	size_t mark = bytes_mark();
	struct counters before, counted;
	struct kt_result result;

	set_offload(side == SIDE_CARD ? "always" : "auto");
	before = counters_read();
	result = run_load(transform, sample, load);
	counted = counters_since(before);
	bytes_release(mark);
	if (!load_was_clean(&result))
		exit(1);
	if (!ran_on(side, counted, result.requests))
		errx(1, "%s: of %llu requests, cards ran %" PRIu64 " and the fallback %" PRIu64,
		     side_names[side], result.requests, counted.completed, counted.fallbacks);
	return result;
}

static void measure(const char *prefix, const struct transform drivers[SIDES],
		    const struct sample *sample, unsigned int depth)
{
	uint64_t busy[SIDES] = { 0 }, requests[SIDES] = { 0 };

	for (int turn = 0; turn < TURNS * SIDES; turn++) {
		enum side side = turn % SIDES;
		struct kt_result result = take_turn(&drivers[side], side, sample, depth);

		busy[side] += result.busy_nanoseconds;
		requests[side] += result.requests;
	}
	for (enum side side = 0; side < SIDES; side++)
		printf("%s-%s-%u-%zu %" PRIu64 "\n", prefix, side_names[side], depth,
		       sample->request.src.length, busy[side] / requests[side]);
}

int main(int argc, char **argv)
{
	struct transform drivers[SIDES];
	struct cipher keyway;

	if (argc < 4)
		errx(2, "usage: sweep PREFIX CPU-DRIVER DEPTH...");
	/* One seed gives one key. */
	keyway = cipher_open(XTS, 1);
	drivers[SIDE_CPU] = cipher_open_with(XTS, argv[2], 1).tested;
	drivers[SIDE_CARD] = keyway.tested;
	drivers[SIDE_AUTO] = keyway.tested;

	for (size_t size = AES_BLOCK; size <= MIB; size *= 2) {
		size_t mark = bytes_mark();
		struct sample sample = cipher_sample(&keyway, KT_ENCRYPT, size);

		for (int i = 3; i < argc; i++)
			measure(argv[1], drivers, &sample, strtoul(argv[i], NULL, 10));
		bytes_release(mark);
	}
	return 0;
}
