// SPDX-License-Identifier: GPL-2.0
/*
 * Which way of doing a cipher request takes the least CPU time. These are pure
 * functions that need nothing of the kernel, and selftests/policy runs them on the host.
 */
#include "choice.h"

/* From this size on, a batch's caller always has work to go on with. */
#define KW_DEEP_BATCH 12
/* What a wait for a slow card costs, in sleeps: the CPU also goes idle, unless it has work. */
#define KW_SLEEPS_IF_IDLE 5
#define KW_SLEEPS_IF_BUSY 3
/* Unless polls of both sizes were answered, one is taken to be worth trying up to this size. */
#define KW_UNTIMED_POLL_KIB 64

static struct kw_linear_cost kw_line_through(__u32 small_ns, __u32 large_ns)
{
	__u32 rise = large_ns > small_ns ? large_ns - small_ns : 0;
	__u32 ns_per_kib = rise / ((KW_LARGE_BYTES - KW_SMALL_BYTES) / 1024);
	__u32 text_ns = ns_per_kib / (1024 / KW_SMALL_BYTES);

	return (struct kw_linear_cost){ small_ns > text_ns ? small_ns - text_ns : 0, ns_per_kib };
}

/*
 * A busy host delays a card's answers at random. So they decide only whether the card is
 * quick and how a poll grows with size. The other costs come from the CPU's own work.
 */
struct kw_costs kw_costs_from(const __u32 ns[KW_TIMINGS])
{
	struct kw_costs costs = {
		.cpu = kw_line_through(ns[KW_TIME_CPU_SMALL], ns[KW_TIME_CPU_LARGE]),
		.poll = kw_line_through(ns[KW_TIME_CARD_SMALL], ns[KW_TIME_CARD_LARGE]),
		/* Taking the answer costs as much as submitting; getting to dispatch, half. */
		.request_ns = ns[KW_TIME_SUBMIT] * 5 / 2,
		.sleep_ns = ns[KW_TIME_SLEEP],
		.latency_ns = ns[KW_TIME_CARD_SMALL],
	};

	costs.quick_card = costs.latency_ns < costs.request_ns + costs.sleep_ns;
	costs.timed_poll = costs.quick_card &&
			   ns[KW_TIME_CARD_LARGE] < costs.request_ns + costs.sleep_ns;
	if (!costs.timed_poll)
		costs.poll = (struct kw_linear_cost){ 0, costs.sleep_ns / KW_UNTIMED_POLL_KIB };
	if (costs.poll.fixed_ns < costs.request_ns)
		costs.poll.fixed_ns = costs.request_ns;
	return costs;
}

/* One request's share of the wait for its batch. */
static __u32 kw_wait_ns(__u32 sleep_ns, bool quick_card, unsigned int batch)
{
	if (batch < KW_DEEP_BATCH)
		return (quick_card ? 1 : KW_SLEEPS_IF_IDLE) * sleep_ns / batch;
	/* A quick card's answers are collected between submissions, with no interrupt. */
	return quick_card ? 0 : KW_SLEEPS_IF_BUSY * sleep_ns / KW_FULL_BATCH;
}

/*
 * Lines that are nearly parallel cross wherever noise puts them, and little is gained
 * beyond. So the card must also take a quarter less than the CPU for each further byte.
 */
static bool kw_beats(struct kw_linear_cost card, struct kw_linear_cost cpu, __u32 length)
{
	__s64 saved_per_kib = (__s64)cpu.ns_per_kib - card.ns_per_kib;

	return 4 * saved_per_kib > cpu.ns_per_kib &&
	       saved_per_kib * length > 1024 * ((__s64)card.fixed_ns - cpu.fixed_ns);
}

enum kw_way kw_cheapest_way(const struct kw_costs *costs, __u32 length, struct kw_situation now)
{
	/* With no CPU to choose instead, taking the card for quick risks only a poll in vain. */
	bool quick_card = costs->quick_card || now.needs_card;
	struct kw_linear_cost queued = {
		.fixed_ns = costs->request_ns + kw_wait_ns(costs->sleep_ns, quick_card, now.batch),
	};
	/*
	 * A poll spares such a caller about as much work as a request is for us. That is not
	 * measured, so it only decides how a card is used, and moves no threshold.
	 */
	__u32 spared_ns = now.caller_allocates && costs->timed_poll ? costs->request_ns : 0;

	if (now.may_poll && quick_card &&
	    kw_cost_ns(costs->poll, length) < queued.fixed_ns + spared_ns &&
	    (now.needs_card || kw_beats(costs->poll, costs->cpu, length)))
		return KW_WAY_POLL;
	if (now.needs_card || kw_beats(queued, costs->cpu, length))
		return now.batch > 1 ? KW_WAY_BATCH : KW_WAY_SLEEP;
	return KW_WAY_CPU;
}

/* The smallest length that goes to a card, or KW_NEVER. Every greater one goes there too. */
__u32 kw_threshold(const struct kw_costs *costs, struct kw_situation now)
{
	__u32 low = 1, high = KW_NEVER;

	while (low < high) {
		__u32 middle = low + (high - low) / 2;

		if (kw_cheapest_way(costs, middle, now) == KW_WAY_CPU)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
