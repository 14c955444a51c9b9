/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_POLICY_H
#define KEYWAY_POLICY_H

#include <linux/percpu.h>

#include "kernel/base/request.h"
#include "stream.h"
#include "uapi/keyway_algorithms.h"

enum kw_offload {
	KW_OFFLOAD_AUTO,
	KW_OFFLOAD_ALWAYS,
	KW_OFFLOAD_NAMED,
};

/* The most that a sleep is taken to cost, and so the longest poll. */
#define KW_MAX_SLEEP_NS (100 * NSEC_PER_USEC)

/* A cipher is worth measuring again once its costs have decided this many requests. */
#define KW_USES_TO_MEASURE 64

/* This and the streams have no lock: a torn or lost update can only misplace a few requests. */
struct kw_cipher_policy {
	struct kw_costs costs;
	u32 least_for_card; /* the lowest of its thresholds */
	u32 uses;	    /* since it was measured, up to KW_USES_TO_MEASURE */
};

struct kw_policy {
	enum kw_offload offload;
	struct kw_cipher_policy ciphers[KW_ROWS(kw_ciphers)]; /* in the table's order */
};

extern struct kw_policy kw_policy;
DECLARE_PER_CPU(struct kw_stream, kw_streams);

/* @opcode must be a cipher's. */
static inline struct kw_cipher_policy *kw_cipher_policy(u8 opcode)
{
	return &kw_policy.ciphers[kw_cipher_info(opcode) - kw_ciphers];
}

static inline bool kw_policy_is_by_cost(u16 options)
{
	return READ_ONCE(kw_policy.offload) == KW_OFFLOAD_AUTO && !(options & KW_REQ_PREFER_CARD);
}

/*
 * Whether a cipher request is for the CPU, as far as that is plain with no look at
 * the cards or the clock. That look can cost more than a small request itself.
 */
static __always_inline bool kw_policy_is_plainly_for_cpu(struct kw_cipher_policy *cipher,
							 u32 length, u16 options)
{
	if (!kw_policy_is_by_cost(options))
		return false;
	/*
	 * A caller that allows no backlog is passing packets, as IPsec does. Those left
	 * to the CPU would overtake those on a card, and the peer would drop the late ones.
	 */
	if (!(options & KW_REQ_MAY_BACKLOG))
		return true;

	if (unlikely(READ_ONCE(cipher->uses) < KW_USES_TO_MEASURE))
		data_race(cipher->uses++); /* a lost count only delays the measurement */
	return length < READ_ONCE(cipher->least_for_card) ||
	       kw_stream_follows_to_cpu(raw_cpu_ptr(&kw_streams), &cipher->costs, length);
}

/* Public-key work always costs the CPU less on a card, and is too slow to poll for. */
static inline bool kw_policy_weighs(const struct kw_request *req)
{
	return req->key->class == KW_CLASS_BULK && !(req->options & KW_REQ_INTERNAL);
}

struct kw_submission;

bool kw_policy_wants_card(const struct kw_request *req, bool overlaps, struct kw_submission *how);
void kw_policy_set_costs(struct kw_cipher_policy *cipher, const u32 ns[KW_TIMINGS]);
void kw_policy_fix_priority(void);

#endif /* KEYWAY_POLICY_H */
