// SPDX-License-Identifier: GPL-2.0
/*
 * keyctl and the public-key sockets reach a card through the crypto API, and not through
 * /dev/keyway. So that they share it on the same terms, each of their requests waits for a turn:
 * a job that stands for it in the shares, and that wakes its task in place of running.
 */
#include <linux/sched/clock.h>

#include "kernel/dev/schedule.h"
#include "share.h"
#include "turn.h"

/* A turn's holder may itself be waiting for ours: for modprobe, whose signature we check. */
#define KW_TURN_PATIENCE (2 * HZ)

/* The latest callers, by process id. A party that nobody remembers forgets what it has had. */
static struct kw_party *kw_remembered[64];

/* Sleeps until the current task's turn comes. Returns false if it did not, or else needs an end. */
bool kw_turn_begin(struct kw_turn *turn, u32 cost)
{
	struct kw_job *job = &turn->job;

	memset(turn, 0, sizeof(*turn));
	init_completion(&turn->begun);
	job->turn = &turn->begun;
	job->lane = KW_LANE_PUBKEY;
	job->req.cost = cost;
	job->submitted_ns = local_clock();
	job->caller = kw_party_charge(&kw_remembered[current->tgid % ARRAY_SIZE(kw_remembered)], 0);
	if (IS_ERR(job->caller))
		return false;

	kw_schedule_add(job);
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
	kw_schedule_end(&turn->job);
	kw_party_refund(turn->job.caller, 0);
}

void kw_turn_module_exit(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kw_remembered); i++)
		kw_party_forget(kw_remembered[i]);
}
