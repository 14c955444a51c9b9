/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_POLICY_H
#define KEYWAY_POLICY_H

#include <linux/types.h>

#include "uapi/keyway_card.h"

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

struct kw_policy {
	enum kw_offload offload;
	u32 sleep_ns;			    /* what an interrupt, a sleep and a wake-up cost */
	u32 thresholds[KW_MODES][KW_PACES]; /* the smallest request that is cheaper on a card */
};

extern struct kw_policy kw_policy;

static inline u32 *kw_threshold(u8 opcode, enum kw_pace pace)
{
	return &kw_policy.thresholds[opcode - KW_OP_AES_ECB][pace];
}

enum kw_pace kw_policy_pace(bool overlaps, u64 now, u64 latency_ns);
void kw_policy_poll_ended(bool answered);
void kw_policy_fix_priority(void);

#endif /* KEYWAY_POLICY_H */
