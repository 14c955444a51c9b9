// SPDX-License-Identifier: GPL-2.0
/* The choice between card and CPU, by itself, on a clock that the test moves. */
#include "libuser/provider/shared/clock.h"
#include "libuser/provider/shared/job.h"
#include "libuser/provider/shared/policy.h"

#include <kselftest_harness.h>

static struct key_shape rsa = { .bits = 2048, .size = 256 };
static struct key_shape large_rsa = { .bits = 4096, .size = 512 };

static int64_t now, cost; /* of rsa on the CPU */
static enum keyway_fallback reason;
static int in_flight;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
	/* Calibration sees a CPU that signs in about 9 ms. */
	now += cost ? 0 : 64 * NS_PER_US;
	*time = (struct timespec){ now / NS_PER_S, now % NS_PER_S };
	return 0;
}

int job_requests_in_flight(void)
{
	return in_flight;
}

static __attribute__((constructor)) void start(void)
{
	struct ticket ticket;

	rsa.type = large_rsa.type = kw_key_info(KW_KEY_RSA);
	policy_admits(&rsa, KEYWAY_SIGN, &ticket, &reason);
	cost = ticket.cost;
}

/* One signature. If the card gets it, it takes latency, and the caller wakes delay later. */
static bool on_card(const struct key_shape *shape, int64_t latency, int64_t delay)
{
	struct ticket ticket;

	if (!policy_admits(shape, KEYWAY_SIGN, &ticket, &reason)) {
		now += cost;
		return false;
	}
	now += latency + delay;
	policy_note_answer(&ticket, latency / NS_PER_US);
	return true;
}

static int count_on_card(int count, int64_t latency, int64_t delay)
{
	int sum = 0;

	while (count--)
		sum += on_card(&rsa, latency, delay);
	return sum;
}

TEST(a_quick_card_keeps_the_work_through_hiccups)
{
	for (int round = 0; round < 100; round++) {
		EXPECT_EQ(10, count_on_card(10, cost / 10, 0));
		EXPECT_EQ(2, count_on_card(2, 100 * cost, 0));
	}
}

TEST(a_slow_card_gets_only_trials_until_it_is_quick_again)
{
	EXPECT_LE(count_on_card(1000, 4 * cost, 0), 20);
	EXPECT_EQ(KEYWAY_FALLBACK_CHEAPER, reason);
	EXPECT_TRUE(on_card(&large_rsa, 4 * cost, 0));
	now += 2 * NS_PER_S;
	EXPECT_EQ(1000, count_on_card(1000, cost / 10, 0));
}

TEST(each_curve_is_judged_by_itself_at_the_cost_in_its_row)
{
	kw_for_each(type, kw_key_types) {
		struct key_shape curve = { .type = type, .bits = type->max_bits };
		int64_t expected = cost * type->operations[KW_SIGN].cost / KW_RSA_2048_COST;
		struct ticket ticket;

		if (type->family != KW_FAMILY_EC)
			continue;
		/* The curves before it have been given up on by now. */
		ASSERT_TRUE(policy_admits(&curve, KEYWAY_SIGN, &ticket, &reason));
		EXPECT_LE(ticket.cost, expected);
		EXPECT_GE(ticket.cost, expected / 2);
		for (int i = 0; on_card(&curve, 10 * expected, 0); i++)
			ASSERT_LT(i, 20);
	}
}

TEST(a_busy_cpu_is_not_given_more_work)
{
	EXPECT_EQ(1000, count_on_card(1000, cost / 10, 50 * cost));
	EXPECT_EQ(1000, count_on_card(1000, 3 * cost, 5 * cost));
}

TEST(a_queue_of_our_own_is_not_taken_for_a_slow_card)
{
	in_flight = 31;
	EXPECT_EQ(1000, count_on_card(1000, 32 * cost / 10, 0));
}

TEST(a_long_queue_overflows_until_it_has_had_time_to_drain)
{
	struct ticket ticket;

	in_flight = 1;
	count_on_card(100, cost / 2, 0);
	for (in_flight = 0; policy_admits(&rsa, KEYWAY_SIGN, &ticket, &reason); in_flight++)
		ASSERT_LT(in_flight, 100);
	EXPECT_EQ(KEYWAY_FALLBACK_FULL, reason);
	EXPECT_GE(in_flight, 32);

	now += cost;
	EXPECT_TRUE(policy_admits(&rsa, KEYWAY_SIGN, &ticket, &reason));
}

TEST_HARNESS_MAIN
