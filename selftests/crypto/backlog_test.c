// SPDX-License-Identifier: GPL-2.0
/* A full ring. Needs a slow card with queue-depth=4. Every load checks the callbacks. */
#include <sys/wait.h>

#include "ciphers.h"
#include "counters.h"
#include "harness.h"
#include "numbers.h"
#include "rsa.h"

#define RING 4

static const struct kt_load deep = { .count = 100, .depth = 8 * RING };

static struct kt_result rsa_load_with(unsigned int flags, struct kt_load load)
{
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway");
	struct rsa_key key = rsa_fixed_key(1024);

	if (set_key(&rsa, rsa_private_der(&key)))
		return (struct kt_result){};
	return rsa_load(&rsa, &key, (struct request){ .flags = flags }, load);
}

/* A load on each cipher in turn, and last on RSA. */
static struct kt_result load_on(unsigned int target, unsigned int flags, struct kt_load load)
{
	struct request model = { .flags = flags, .layout.placement = target % PLACEMENTS };
	struct cipher cipher;

	if (target == MODES) {
		start_counting();
		return rsa_load_with(flags, load);
	}
	cipher = cipher_open(target, test_seed());
	start_counting();
	return cipher_load(&cipher, model, 64, load);
}

TEST_ON_CARD(requests_that_may_wait_all_reach_the_card)
{
	for (unsigned int i = 0; i < 2 * (MODES + 1); i++) {
		uint64_t before = card_counter(0, "stats/backlogged");
		struct kt_result result = load_on(i / 2, KT_MAY_BACKLOG | (i % 2 ? KT_SOFTIRQ : 0),
						  deep);

		EXPECT_TRUE(load_was_clean(&result));
		EXPECT_GT(result.backlogged, 0);
		EXPECT_EQ(card_counter(0, "stats/backlogged") - before, result.backlogged);
		EXPECT_TRUE(ran_there(deep.count));
	}
}

/* As kTLS does. Each has one request in flight, so it takes many of them to fill the ring. */
TEST_ON_CARD(callers_that_wait_inside_the_call_are_never_told_of_the_backlog)
{
	const struct request model = { .flags = KT_STRANGER | KT_MAY_SLEEP | KT_MAY_BACKLOG };
	const struct kt_load load = { .count = 200, .depth = 1 };
	const unsigned int callers = 4 * RING;
	uint64_t before = card_counter(0, "stats/backlogged");
	int status;

	cipher_open(GCM, self->seed);
	start_counting();
	for (unsigned int i = 0; i < callers; i++) {
		if (!fork()) {
			struct cipher cipher = cipher_open(GCM, self->seed + i);
			struct kt_result result = cipher_load(&cipher, model, 64, load);

			_exit(!load_was_clean(&result) || result.backlogged);
		}
	}
	while (wait(&status) > 0)
		EXPECT_EQ(status, 0);
	EXPECT_GT(card_counter(0, "stats/backlogged"), before);
	EXPECT_TRUE(ran_there(callers * load.count));
}

static void expect_overflow_to_cpu(struct __test_metadata *_metadata, unsigned int target,
				   unsigned int flags)
{
	const struct kt_load load = { .count = 2UL * deep.depth, .depth = deep.depth };
	uint64_t before = fallback_counter("full");
	struct kt_result result = load_on(target, flags, load);
	uint64_t overflow = fallback_counter("full") - before;

	EXPECT_TRUE(load_was_clean(&result));
	EXPECT_EQ(result.backlogged, 0);
	EXPECT_GT(overflow, 0);
	EXPECT_LT(overflow, load.count);
	EXPECT_TRUE(ran_split(load.count - overflow, "full", overflow));
}

TEST_ON_CARD(requests_that_may_not_wait_overflow_to_the_cpu)
{
	for (unsigned int target = 0; target <= MODES; target++)
		expect_overflow_to_cpu(_metadata, target, target % 2 ? KT_SOFTIRQ : 0);
}

TEST_ON_CARD(auto_overflows_to_the_cpu_instead_of_waiting)
{
	set_offload("auto");
	expect_overflow_to_cpu(_metadata, MODES, KT_MAY_BACKLOG);
}

static bool waits_unannounced(const struct transform *transform, struct sample sample)
{
	const struct kt_load load = {
		.count = 40, .depth = 4 * RING, .samples = 1, .check_every = 1
	};
	uint64_t before = card_counter(0, "stats/backlogged");
	bool right = true;

	start_counting();
	for (unsigned int flags = 0; flags <= KT_MAY_BACKLOG; flags += KT_MAY_BACKLOG) {
		struct kt_result result;

		sample.request.flags = flags;
		result = run_load(transform, &sample, load);
		right &= load_was_clean(&result) && !result.backlogged;
	}
	return ran_there(2 * load.count) && card_counter(0, "stats/backlogged") > before && right;
}

TEST_ON_CARD(a_key_that_no_software_takes_waits_for_a_full_card)
{
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway");
	struct rsa_key key = rsa_fixed_key(1030);

	ASSERT_EQ(set_key(&rsa, rsa_private_der(&key)), 0);
	EXPECT_TRUE(waits_unannounced(&rsa, rsa_sample(&key, KT_DECRYPT,
						       random_below(&self->seed, key.n))));
}

TEST_ON_CARD(a_split_request_leaves_the_backlog_once)
{
	const struct kt_load load = { .count = 4UL * RING, .depth = 4 * RING, .check_every = 5 };
	struct request model = { .flags = KT_MAY_BACKLOG | KT_SOFTIRQ };
	struct cipher cipher = cipher_open(CBC, self->seed);
	struct kt_result result = cipher_load(&cipher, model, 129 * KIB, load);

	EXPECT_TRUE(load_was_clean(&result));
	EXPECT_TRUE(ran_there(2 * load.count));
}

/* Nothing follows a burst that could push a forgotten request along, except recovery. */
TEST_ON_CARD(bursts_followed_by_silence_leave_nothing_waiting)
{
	uint64_t faults = card_counter(0, "stats/faults");

	for (unsigned int burst = RING; burst <= 2 * RING + 1; burst++) {
		struct kt_load load = { .count = (uint64_t)test_rounds(60) * burst,
					.depth = burst };
		unsigned int flags = KT_MAY_BACKLOG | KT_BURSTS | (burst % 2 ? KT_SOFTIRQ : 0);
		struct kt_result result = load_on(burst % (MODES + 1), flags, load);

		EXPECT_TRUE(load_was_clean(&result));
		EXPECT_TRUE(ran_there(load.count));
		EXPECT_EQ(card_counter(0, "stats/pending"), 0);
	}
	EXPECT_EQ(card_counter(0, "stats/faults"), faults);
}

TEST_HARNESS_MAIN
