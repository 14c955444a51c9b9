/* SPDX-License-Identifier: GPL-2.0 */
/* Timings close to those of XTS in an emulated guest, rounded so that costs are easy to check. */
#ifndef KEYWAY_SELFTESTS_TIMINGS_H
#define KEYWAY_SELFTESTS_TIMINGS_H

#include "kernel/route/choice.h"

#define KIB 1024

struct timings {
	__u32 ns[KW_TIMINGS];
};

/*
 * The CPU takes 1 us and 6.4 us a KiB. A request to the card costs 6 us, a poll 0.4 us a KiB
 * more, and a sleep 30 us.
 */
static const struct timings quick_card = { {
	[KW_TIME_CPU_SMALL] = 1400,
	[KW_TIME_CPU_LARGE] = 1400 + 8 * 6400,
	[KW_TIME_CARD_SMALL] = 4400,
	[KW_TIME_CARD_LARGE] = 4400 + 8 * 400,
	[KW_TIME_SUBMIT] = 2400,
	[KW_TIME_SLEEP] = 30000,
} };

static inline struct timings delayed_by(struct timings timings, __u32 ns)
{
	timings.ns[KW_TIME_CARD_SMALL] += ns;
	timings.ns[KW_TIME_CARD_LARGE] += ns;
	return timings;
}

static inline struct kw_costs costs_of(struct timings timings)
{
	return kw_costs_from(timings.ns);
}

#endif /* KEYWAY_SELFTESTS_TIMINGS_H */
