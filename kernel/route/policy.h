/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_POLICY_H
#define KEYWAY_POLICY_H

#include <linux/percpu.h>

#include "kernel/base/request.h"

enum kw_offload {
	KW_OFFLOAD_AUTO,
	KW_OFFLOAD_ALWAYS,
	KW_OFFLOAD_NAMED,
};

/* How a CPU's bulk requests are arriving, which decides what a card would cost it. */
enum kw_pace {
	KW_PACE_BATCHED, /* several in flight share an interrupt */
	KW_PACE_POLLED,	 /* one at a time, but back to back: the engine stays awake */
	KW_PACE_SINGLE,	 /* each pays for an interrupt and a sleep */
	KW_PACES,
};

#define KW_MODES (KW_OP_AES_GCM - KW_OP_AES_ECB + 1)
#define KW_NEVER U32_MAX
#define KW_BATCH 16 /* requests that share an interrupt, in the batched threshold */

struct kw_policy {
	enum kw_offload offload;
	u32 sleep_ns;			    /* what an interrupt, a sleep and a wake-up cost */
	u32 thresholds[KW_MODES][KW_PACES]; /* the smallest request that is cheaper on a card */
};

/* A stream of brief requests is batched and polled for in turn, to find the quicker. */
struct kw_race {
	u64 rematch_ns; /* when the other way gets a heat, even if this one is quicker */
	u32 best_ns[2]; /* the best lap of each way's last heat: batched, and polling */
	u32 elapsed_ns; /* in this lap */
	u16 requests;
	u8 laps; /* in this heat */
	bool polling;
};

/* Only a guide, so a task that is preempted or moved may update it without harm. */
struct kw_history {
	u64 last_ns;
	u64 trial_ns;
	struct kw_race race;
	u32 returned;	/* by a card, since a task last counted them */
	u16 shortfall;	/* of recent batches from KW_BATCH, in units of 1/256 */
	u16 poll_pause; /* requests to go before polling again */
	u8 poll_misses; /* in a row */
	u8 alone;	/* requests since one overlapped another */
	u8 pace;	/* as last found */
	u8 trust;	/* so many requests may take it that the pace holds */
	u8 trusted;	/* and so many have */
};

extern struct kw_policy kw_policy;
DECLARE_PER_CPU(struct kw_history, kw_history);

static inline u32 *kw_threshold(u8 opcode, enum kw_pace pace)
{
	return &kw_policy.thresholds[opcode - KW_OP_AES_ECB][pace];
}

static inline bool kw_policy_is_by_cost(u8 options)
{
	return READ_ONCE(kw_policy.offload) == KW_OFFLOAD_AUTO && !(options & KW_REQ_PREFER_CARD);
}

/*
 * Whether a cipher request is for the CPU, as far as that is plain with no look at
 * the cards or the clock. That look can cost more than a small request itself.
 */
static __always_inline bool kw_policy_is_plainly_for_cpu(u8 opcode, u32 length, u8 options)
{
	struct kw_history *history;

	if (!kw_policy_is_by_cost(options))
		return false;
	if (length < READ_ONCE(*kw_threshold(opcode, KW_PACE_BATCHED)))
		return true;
	/*
	 * A caller that allows no backlog is passing packets, as IPsec does. Those left
	 * to the CPU would overtake those on a card, and the peer would drop the late ones.
	 */
	if (!(options & KW_REQ_MAY_BACKLOG))
		return true;

	history = raw_cpu_ptr(&kw_history);
	if (history->trusted >= history->trust ||
	    length >= READ_ONCE(*kw_threshold(opcode, history->pace)))
		return false;
	history->trusted++;
	return true;
}

static inline void kw_policy_count_return(void)
{
	raw_cpu_inc(kw_history.returned);
}

enum kw_pace kw_policy_pace(const struct kw_request *req, bool overlaps, u64 latency_ns);
bool kw_policy_is_for_cpu(const struct kw_request *req, enum kw_pace pace, u64 latency_ns);
void kw_policy_poll_ended(bool answered);
void kw_policy_fix_priority(void);

#endif /* KEYWAY_POLICY_H */
