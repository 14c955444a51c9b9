// SPDX-License-Identifier: GPL-2.0
/*
 * keyctl and the public-key sockets reach a card through the crypto API, and not through
 * /dev/keyway. So that they share it on the same terms, each of their requests waits for a turn:
 * a job that stands for it in the shares, and that wakes its task in place of running.
 */
#include <linux/sched.h>
#include <linux/sched/clock.h>

#include "turn.h"

/* A turn's holder may itself be waiting for ours: for modprobe, whose signature we check. */
#define KW_TURN_PATIENCE (2 * HZ)

/* The latest callers, by process id. A party that nobody remembers forgets what it has had. */
static struct kw_party *kw_remembered[64];

static void kw_wake(struct kw_claim *claim, struct list_head *ready)
{
	complete(&container_of(claim, struct kw_turn, claim)->begun);
}

/* Sleeps until the current task's turn comes. Returns false if it did not, or else needs an end. */
bool kw_turn_begin(struct kw_turn *turn, u32 cost)
{
	struct kw_claim *job = &turn->claim;

	init_completion(&turn->begun);
	*job = (struct kw_claim){ .lane = KW_LANE_PUBKEY, .cost = cost, .start = kw_wake };
	job->caller = kw_party_charge(&kw_remembered[current->tgid % ARRAY_SIZE(kw_remembered)], 0);
	if (IS_ERR(job->caller))
		return false;

	kw_share_add(job);
	if (wait_for_completion_timeout(&turn->begun, KW_TURN_PATIENCE))
		return true;
	if (kw_share_withdraw(job)) {
		kw_party_refund(job->caller, 0);
		return false;
	}
	wait_for_completion(&turn->begun);
	return true;
}

void kw_turn_end(struct kw_turn *turn)
{
	LIST_HEAD(ready);

	kw_share_finish(&turn->claim, local_clock(), &ready);
	kw_share_start(&ready);
	kw_party_refund(turn->claim.caller, 0);
}

void kw_turn_module_exit(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kw_remembered); i++)
		kw_party_forget(kw_remembered[i]);
}
