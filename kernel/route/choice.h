/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_CHOICE_H
#define KEYWAY_CHOICE_H

#include <linux/types.h>

#ifndef __KERNEL__
#include <stdbool.h>
#endif

#define KW_SMALL_BYTES 64
#define KW_LARGE_BYTES (KW_SMALL_BYTES + 8192)
#define KW_FULL_BATCH  16
#define KW_NEVER       0xffffffffU

/* What is measured for a cipher. "Small" and "large" are requests of the two sizes above. */
enum kw_timing {
	KW_TIME_CPU_SMALL, /* the CPU encrypts it */
	KW_TIME_CPU_LARGE,
	KW_TIME_CARD_SMALL, /* from submission until the card's answer */
	KW_TIME_CARD_LARGE,
	KW_TIME_SUBMIT, /* the CPU puts a request on a ring */
	KW_TIME_SLEEP,	/* it takes an interrupt, and a task sleeps and wakes */
	KW_TIMINGS,
};

struct kw_linear_cost {
	__u32 fixed_ns;
	__u32 ns_per_kib;
};

/* What a request of one cipher costs in CPU time. */
struct kw_costs {
	struct kw_linear_cost cpu;  /* to do the work */
	struct kw_linear_cost poll; /* to send it, and spin until the answer comes */
	__u32 request_ns;	    /* to send it and take the answer, without the wait */
	__u32 sleep_ns;
	__u32 latency_ns; /* not a cost: how soon the card can answer */
	bool quick_card;  /* it answers in less time than a sleep takes */
	bool timed_poll;  /* the cost of a poll is measured, not assumed */
};

struct kw_situation {
	__u8 batch; /* how many requests share one wait: 1 to KW_FULL_BATCH */
	bool may_poll;
	bool needs_card;
	bool caller_allocates; /* a request, for each one that is answered late */
};

enum kw_way {
	KW_WAY_CPU,
	KW_WAY_POLL,  /* on a card, spinning for the answer */
	KW_WAY_SLEEP, /* on a card, which interrupts as soon as it has answered */
	KW_WAY_BATCH, /* on a card, which holds its interrupt while more requests follow */
};

static inline __u64 kw_cost_ns(struct kw_linear_cost cost, __u32 length)
{
	return cost.fixed_ns + (__u64)cost.ns_per_kib * length / 1024;
}

struct kw_costs kw_costs_from(const __u32 ns[KW_TIMINGS]);
enum kw_way kw_cheapest_way(const struct kw_costs *costs, __u32 length, struct kw_situation now);
__u32 kw_threshold(const struct kw_costs *costs, struct kw_situation now);

#endif /* KEYWAY_CHOICE_H */
