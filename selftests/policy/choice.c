// SPDX-License-Identifier: GPL-2.0
/* The cheapest way for one request, given its costs and its situation. */
#include <stdlib.h>

#include "timings.h"

#include <kselftest_harness.h>

#define SLOW_NS 500000
#define SAMPLES 20000

static const struct kw_situation batched = { .batch = KW_FULL_BATCH };
static const struct kw_situation polled = { .batch = 1, .may_poll = true };
static const struct kw_situation single = { .batch = 1 };

static void seed(void)
{
	srandom(strtoul(getenv("KEYWAY_SEED") ?: "1", NULL, 0));
}

/* Each number of bits is as likely as any other. */
static __u32 random_below_bits(unsigned int bits)
{
	return random() % (2U << random() % bits);
}

/* Anything up to 8 ms, so also timings that make no sense together. */
static struct kw_costs random_costs(void)
{
	struct timings timings;

	for (int i = 0; i < KW_TIMINGS; i++)
		timings.ns[i] = random_below_bits(23);
	return costs_of(timings);
}

static struct kw_situation random_situation(void)
{
	return (struct kw_situation){ .batch = 1 + random() % KW_FULL_BATCH,
				      .may_poll = random() % 2,
				      .caller_allocates = random() % 2 };
}

static __u32 threshold(struct timings timings, struct kw_situation situation)
{
	struct kw_costs costs = costs_of(timings);

	return kw_threshold(&costs, situation);
}

TEST(each_request_takes_its_cheapest_way)
{
	static const struct {
		__u32 delay_ns, length;
		struct kw_situation situation; /* batch, may_poll, needs_card, caller_allocates */
		enum kw_way way;
	} cases[] = {
		{ 0, 512, { 16, true, false, false }, KW_WAY_CPU },
		{ 0, 512, { 1, true, true, false }, KW_WAY_POLL },
		{ 0, 512, { 1, false, true, false }, KW_WAY_SLEEP },
		{ 0, 4 * KIB, { 1, false, false, false }, KW_WAY_CPU },
		{ 0, 4 * KIB, { 1, true, false, false }, KW_WAY_POLL },
		{ 0, 4 * KIB, { 2, false, false, false }, KW_WAY_BATCH },
		{ 0, 4 * KIB, { 8, true, false, false }, KW_WAY_POLL },
		{ 0, 4 * KIB, { 16, true, false, false }, KW_WAY_BATCH },
		{ 0, 16 * KIB, { 8, true, false, false }, KW_WAY_BATCH },
		{ 0, 64 * KIB, { 1, true, false, false }, KW_WAY_POLL },
		{ 0, 64 * KIB, { 1, false, false, false }, KW_WAY_SLEEP },
		{ 0, 128 * KIB, { 1, true, false, false }, KW_WAY_SLEEP },
		{ 0, 512, { 16, true, false, true }, KW_WAY_CPU },
		{ 0, 4 * KIB, { 16, true, false, true }, KW_WAY_POLL },
		{ 0, 4 * KIB, { 16, false, false, true }, KW_WAY_BATCH },
		{ 0, 16 * KIB, { 16, true, false, true }, KW_WAY_BATCH },
		{ SLOW_NS, 4 * KIB, { 16, true, false, true }, KW_WAY_BATCH },
		{ SLOW_NS, 4 * KIB, { 16, true, true, true }, KW_WAY_BATCH },
		{ SLOW_NS, 1 * KIB, { 16, true, false, false }, KW_WAY_CPU },
		{ SLOW_NS, 4 * KIB, { 16, true, false, false }, KW_WAY_BATCH },
		{ SLOW_NS, 8 * KIB, { 2, true, false, false }, KW_WAY_CPU },
		{ SLOW_NS, 16 * KIB, { 1, true, false, false }, KW_WAY_CPU },
		{ SLOW_NS, 32 * KIB, { 1, true, false, false }, KW_WAY_SLEEP },
		{ SLOW_NS, 4 * KIB, { 1, true, true, false }, KW_WAY_POLL },
		{ SLOW_NS, 4 * KIB, { 16, true, true, false }, KW_WAY_BATCH },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kw_costs costs = costs_of(delayed_by(quick_card, cases[i].delay_ns));

		EXPECT_EQ(kw_cheapest_way(&costs, cases[i].length, cases[i].situation),
			  cases[i].way)
		TH_LOG("case %zu", i);
	}
}

TEST(thresholds_are_where_the_costs_cross)
{
	struct timings slow_card = delayed_by(quick_card, SLOW_NS);

	EXPECT_EQ(threshold(quick_card, batched), 1 + KIB * (6000 - 1000) / 6400);
	EXPECT_EQ(threshold(quick_card, polled), 1 + KIB * (6000 - 1000) / (6400 - 400));
	EXPECT_EQ(threshold(quick_card, single), 1 + KIB * (36000 - 1000) / 6400);
	EXPECT_EQ(threshold(slow_card, batched), 1 + KIB * (6000 + 90000 / 16 - 1000) / 6400);
	EXPECT_EQ(threshold(slow_card, polled), 1 + KIB * (156000 - 1000) / 6400);
	EXPECT_EQ(threshold(slow_card, single), threshold(slow_card, polled));
}

TEST(a_cipher_that_was_never_measured_has_no_threshold)
{
	EXPECT_EQ(kw_threshold(&(struct kw_costs){}, batched), KW_NEVER);
}

TEST(how_late_a_slow_card_answers_moves_no_threshold)
{
	struct timings late = delayed_by(quick_card, 50000), later = delayed_by(late, 5000000);

	EXPECT_EQ(threshold(late, batched), threshold(later, batched));
	EXPECT_EQ(threshold(late, single), threshold(later, single));
}

/* Such a request may never be measured again, so a busy moment must not end its polls. */
TEST(a_lone_request_that_needs_a_card_polls_however_late_the_timed_answers_were)
{
	const struct kw_situation alone = { .batch = 1, .may_poll = true, .needs_card = true };

	seed();
	for (int i = 0; i < SAMPLES; i++) {
		struct timings timings = quick_card;
		struct kw_costs costs;

		timings.ns[KW_TIME_CARD_SMALL] += random_below_bits(23);
		timings.ns[KW_TIME_CARD_LARGE] += random_below_bits(23);
		costs = costs_of(timings);
		ASSERT_EQ(kw_cheapest_way(&costs, 4 * KIB, alone), KW_WAY_POLL);
	}
}

TEST(a_poll_that_grows_nearly_as_fast_as_the_cpu_is_not_chosen)
{
	struct timings timings = quick_card;

	timings.ns[KW_TIME_SLEEP] = 100000;
	for (__u32 ns_per_kib = 4800; ns_per_kib < 8000; ns_per_kib += 100) {
		timings.ns[KW_TIME_CARD_LARGE] = timings.ns[KW_TIME_CARD_SMALL] + 8 * ns_per_kib;
		EXPECT_EQ(threshold(timings, polled), threshold(timings, single));
	}
}

TEST(a_twentieth_of_noise_in_every_timing_moves_a_threshold_by_under_a_fifth)
{
	const struct kw_situation situations[] = { batched, polled, single };

	seed();
	for (int i = 0; i < SAMPLES; i++) {
		struct timings exact = delayed_by(quick_card, i % 2 * SLOW_NS), noisy = exact;
		struct kw_situation situation = situations[i % ARRAY_SIZE(situations)];

		for (int j = 0; j < KW_TIMINGS; j++)
			noisy.ns[j] = exact.ns[j] * (95 + random() % 11) / 100;
		ASSERT_LT(5 * labs((long)threshold(noisy, situation) - threshold(exact, situation)),
			  threshold(exact, situation));
	}
}

TEST(a_request_goes_to_a_card_exactly_when_it_reaches_its_threshold)
{
	int on_card = 0;

	seed();
	for (int i = 0; i < SAMPLES; i++) {
		struct kw_costs costs = random_costs();
		struct kw_situation situation = random_situation();
		__u32 least = kw_threshold(&costs, situation);

		for (int j = 0; j < 16; j++) {
			__u32 length = 1 + random_below_bits(25);
			bool sent = kw_cheapest_way(&costs, length, situation) != KW_WAY_CPU;

			ASSERT_EQ(sent, length >= least);
			on_card += sent;
		}
	}
	EXPECT_GT(on_card, SAMPLES);
	EXPECT_LT(on_card, 15 * SAMPLES);
}

/* The driver relies on the last of these when it lets a small request skip dispatch. */
TEST(a_better_situation_never_raises_a_threshold)
{
	seed();
	for (int i = 0; i < SAMPLES; i++) {
		struct kw_costs costs = random_costs();
		struct kw_situation now = random_situation(), polling = now, larger = now;

		polling.may_poll = true;
		larger.batch += now.batch < KW_FULL_BATCH;
		ASSERT_LE(kw_threshold(&costs, polling), kw_threshold(&costs, now));
		ASSERT_LE(kw_threshold(&costs, larger), kw_threshold(&costs, now));
		ASSERT_LE(kw_threshold(&costs, batched), kw_threshold(&costs, now));
	}
}

TEST(that_a_caller_allocates_moves_no_threshold)
{
	seed();
	for (int i = 0; i < SAMPLES; i++) {
		struct kw_costs costs = random_costs();
		struct kw_situation now = random_situation(), other = now;

		other.caller_allocates = !now.caller_allocates;
		ASSERT_EQ(kw_threshold(&costs, other), kw_threshold(&costs, now));
	}
}

TEST(no_request_takes_a_way_that_is_closed_to_it)
{
	seed();
	for (int i = 0; i < SAMPLES; i++) {
		struct kw_costs costs = random_costs();
		struct kw_situation now = random_situation();
		enum kw_way way;

		now.needs_card = random() % 2;
		way = kw_cheapest_way(&costs, random_below_bits(25), now);
		ASSERT_FALSE(way == KW_WAY_CPU && now.needs_card);
		ASSERT_FALSE(way == KW_WAY_POLL && !now.may_poll);
	}
}

TEST_HARNESS_MAIN
