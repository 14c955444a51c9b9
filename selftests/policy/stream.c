// SPDX-License-Identifier: GPL-2.0
/* What the policy learns about a caller, played out on a made-up clock. */
#include "kernel/route/stream.h"
#include "timings.h"

#include <kselftest_harness.h>

#define REQUESTS 100000

/* It keeps up to @depth requests on the card, and then waits for them all. */
struct caller {
	struct kw_stream stream;
	struct kw_costs costs;
	__u64 now_ns;
	__u32 length;
	__u32 pause_ns; /* before each request */
	unsigned int depth;
	bool in_interrupt;
	bool allocates;
	bool misses_polls;
	bool answered_elsewhere; /* on another CPU */
};

/* How many requests in a thousand took each way, and how many were not weighed at all. */
struct shares {
	unsigned int way[KW_WAY_BATCH + 1];
	unsigned int followed;
};

static struct caller caller_of(struct timings timings, __u32 length, unsigned int depth)
{
	return (struct caller){
		.costs = costs_of(timings), .now_ns = 1000000000, .length = length, .depth = depth
	};
}

static struct shares run(struct caller *caller, unsigned int requests)
{
	const struct kw_costs *costs = &caller->costs;
	struct kw_stream *stream = &caller->stream;
	struct shares shares = {};
	unsigned int in_flight = 0;

	for (unsigned int i = 0; i < requests; i++) {
		struct kw_arrival arrival = { .now_ns = caller->now_ns += caller->pause_ns,
					      .length = caller->length,
					      .overlaps = in_flight,
					      .may_spin = !caller->in_interrupt,
					      .caller_allocates = caller->allocates };
		bool follows = kw_stream_follows_to_cpu(stream, costs, caller->length);
		enum kw_way way = follows ? KW_WAY_CPU : kw_stream_choose(stream, costs, &arrival);

		shares.way[way]++;
		shares.followed += follows;
		caller->now_ns += way == KW_WAY_CPU ? kw_cost_ns(costs->cpu, caller->length) :
						      costs->request_ns;
		if (way == KW_WAY_POLL)
			kw_stream_poll_ended(stream, !caller->misses_polls);
		in_flight += way == KW_WAY_POLL ? caller->misses_polls : way != KW_WAY_CPU;
		if (in_flight == caller->depth) {
			caller->now_ns += costs->latency_ns + costs->sleep_ns;
			stream->answers += caller->answered_elsewhere ? 0 : in_flight;
			in_flight = 0;
		}
	}
	stream->answers += in_flight;

	for (size_t way = 0; way < ARRAY_SIZE(shares.way); way++)
		shares.way[way] = 1000ULL * shares.way[way] / requests;
	shares.followed = 1000ULL * shares.followed / requests;
	return shares;
}

/* One caller changes its habits, so each row also shows that the last one is forgotten. */
TEST(nearly_every_request_takes_the_way_that_suits_its_caller)
{
	static const struct {
		__u32 delay_ns, length, depth;
		enum kw_way way;
	} cases[] = {
		{ 0, 4 * KIB, 1, KW_WAY_POLL },	     { 0, 4 * KIB, 32, KW_WAY_BATCH },
		{ 0, 4 * KIB, 2, KW_WAY_POLL },	     { 0, 64 * KIB, 8, KW_WAY_BATCH },
		{ 0, 256 * KIB, 1, KW_WAY_SLEEP },   { 0, 256 * KIB, 32, KW_WAY_BATCH },
		{ 0, 512, 32, KW_WAY_CPU },	     { 500000, 8 * KIB, 32, KW_WAY_BATCH },
		{ 500000, 8 * KIB, 2, KW_WAY_CPU },  { 500000, 8 * KIB, 8, KW_WAY_BATCH },
		{ 500000, 16 * KIB, 1, KW_WAY_CPU }, { 500000, 64 * KIB, 1, KW_WAY_SLEEP },
	};

	for (int elsewhere = 0; elsewhere < 2; elsewhere++) {
		struct caller caller = caller_of(quick_card, 0, 0);

		caller.answered_elsewhere = elsewhere;
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
			caller.costs = costs_of(delayed_by(quick_card, cases[i].delay_ns));
			caller.length = cases[i].length;
			caller.depth = cases[i].depth;
			EXPECT_GE(run(&caller, REQUESTS).way[cases[i].way], 950)
			TH_LOG("case %zu, answered elsewhere: %d", i, elsewhere);
		}
	}
}

TEST(a_disk_that_could_batch_polls_a_quick_card_and_batches_for_a_slow_one)
{
	struct caller caller = caller_of(quick_card, 4 * KIB, 32);

	caller.allocates = true;
	EXPECT_GE(run(&caller, REQUESTS).way[KW_WAY_POLL], 999);
	caller.costs = costs_of(delayed_by(quick_card, 500000));
	EXPECT_GE(run(&caller, REQUESTS).way[KW_WAY_BATCH], 950);
}

TEST(a_rare_caller_gets_neither_a_poll_nor_a_trial)
{
	struct caller caller = caller_of(quick_card, 4 * KIB, 1);

	caller.pause_ns = 1000000;
	EXPECT_EQ(run(&caller, REQUESTS).way[KW_WAY_CPU], 1000);
	caller.length = 16 * KIB;
	EXPECT_EQ(run(&caller, REQUESTS).way[KW_WAY_SLEEP], 1000);
}

TEST(a_caller_in_an_interrupt_never_polls)
{
	struct caller caller = caller_of(quick_card, 16 * KIB, 1);

	caller.in_interrupt = true;
	EXPECT_EQ(run(&caller, 1000).way[KW_WAY_POLL], 0);
}

TEST(polls_become_rare_while_they_miss_and_return_when_they_are_answered)
{
	struct caller caller = caller_of(quick_card, 4 * KIB, 1);

	caller.misses_polls = true;
	EXPECT_LE(run(&caller, REQUESTS).way[KW_WAY_POLL], 5);
	caller.misses_polls = false;
	EXPECT_GE(run(&caller, REQUESTS).way[KW_WAY_POLL], 980);
}

TEST(one_missed_poll_does_not_stop_the_next)
{
	struct caller caller = caller_of(quick_card, 4 * KIB, 1);

	run(&caller, 10);
	kw_stream_poll_ended(&caller.stream, false);
	EXPECT_EQ(run(&caller, 1).way[KW_WAY_POLL], 1000);
}

TEST(a_stream_on_the_cpu_is_seldom_weighed_but_a_different_request_is)
{
	struct caller caller = caller_of(delayed_by(quick_card, 500000), 4 * KIB, 1);
	struct kw_costs other_cipher = caller.costs;

	EXPECT_GE(run(&caller, REQUESTS).followed, 900);
	for (int i = 0; i <= KW_MAX_FOLLOWERS && run(&caller, 1).followed; i++)
		;
	EXPECT_FALSE(kw_stream_follows_to_cpu(&caller.stream, &caller.costs, 4 * KIB + 1));
	EXPECT_FALSE(kw_stream_follows_to_cpu(&caller.stream, &other_cipher, 4 * KIB));
	EXPECT_TRUE(kw_stream_follows_to_cpu(&caller.stream, &caller.costs, 4 * KIB));
}

TEST_HARNESS_MAIN
