// SPDX-License-Identifier: GPL-2.0
/* Takes a job from submission, through its turn and dispatch, to its inbox. */
#include <linux/poll.h>
#include <linux/sched/clock.h>
#include <linux/workqueue.h>

#include "kernel/route/dispatch.h"
#include "schedule.h"

#define KW_RESET_POLL	  (HZ / 100)
#define KW_RESET_PATIENCE (5 * HZ)
/* So many answers keep a program busy for longer than an interrupt takes to bring more. */
#define KW_ANSWERS_IN_HAND 4

static void kw_restart_parked(struct work_struct *work);

/* Running jobs whose only card is being reset. */
static LIST_HEAD(kw_parked);
static DEFINE_SPINLOCK(kw_parked_lock);
static DECLARE_DELAYED_WORK(kw_parked_work, kw_restart_parked);

static struct kw_account *kw_user_of(const struct kw_job *job)
{
	return &job->claim.caller->parent->parent->accounts[job->claim.lane];
}

static void kw_count_finished(struct kw_inbox *inbox, int change)
{
	lockdep_assert_held(&inbox->context->lock);
	WRITE_ONCE(inbox->finished_count, inbox->finished_count + change);
	inbox->context->uncollected += change;
}

static void kw_finish(struct kw_job *job, int err, struct list_head *ready)
{
	struct kw_context *context = job->context;
	u64 now = local_clock();
	struct kw_inbox *inbox;

	job->err = err;
	job->latency_ns = kw_since(job->claim.submitted_ns, now);
	kw_share_finish(&job->claim, now, ready);

	spin_lock_bh(&context->lock);
	inbox = job->inbox;
	if (inbox) {
		list_move_tail(&job->sibling, &inbox->finished);
		kw_count_finished(inbox, 1);
		/* Under the lock, which the owner takes before the inbox goes. */
		wake_up_poll(&inbox->changed, EPOLLIN | EPOLLRDNORM);
	}
	spin_unlock_bh(&context->lock);
	if (!inbox)
		kw_job_free(job);
}

/*
 * For a job that found no card. Returns 0 if it is worth trying again soon. The
 * patience is the user's, or each job behind this one would wait as long again.
 */
static int kw_reason_to_give_up(struct kw_job *job)
{
	struct kw_account *user = kw_user_of(job);
	unsigned long give_up_at = READ_ONCE(user->give_up_at);
	int err = kw_dispatch_obstacle(&job->req);

	job->evictions += job->req.evictions;
	if (job->evictions >= KW_MAX_EVICTIONS)
		return -EIO;
	if (!READ_ONCE(job->inbox))
		return -ENODEV;
	if (err)
		return err;

	/* A wait that ran out long ago was for another reset. */
	if (!give_up_at || job->req.evictions ||
	    time_after(jiffies, give_up_at + KW_RESET_PATIENCE))
		WRITE_ONCE(user->give_up_at, (jiffies + KW_RESET_PATIENCE) | 1);
	else if (time_after(jiffies, give_up_at))
		return -ENODEV;
	return 0;
}

static void kw_returned(struct kw_job *job, int err, struct list_head *ready)
{
	if (likely(err != -ENODEV)) {
		WRITE_ONCE(kw_user_of(job)->give_up_at, 0);
	} else {
		err = kw_reason_to_give_up(job);
		if (!err) {
			spin_lock_bh(&kw_parked_lock);
			list_add_tail(&job->claim.node, &kw_parked);
			spin_unlock_bh(&kw_parked_lock);
			schedule_delayed_work(&kw_parked_work, KW_RESET_POLL);
			return;
		}
	}
	kw_finish(job, err, ready);
}

static void kw_job_start(struct kw_claim *claim, struct list_head *ready)
{
	struct kw_job *job = container_of(claim, struct kw_job, claim);
	int err;

	/* Only its own caller spins for a job, and not one that had to wait its turn. */
	if (!in_task() || job->claim.started_ns != job->claim.submitted_ns)
		job->req.options &= ~KW_REQ_POLL;
	err = kw_dispatch(&job->req);
	if (!kw_is_pending(err))
		kw_returned(job, err, ready);
}

static void kw_job_complete(struct kw_request *req, int err)
{
	LIST_HEAD(ready);

	kw_returned(container_of(req, struct kw_job, req), err, &ready);
	kw_share_start(&ready);
}

static const struct kw_request_ops kw_job_ops = { .complete = kw_job_complete };

static void kw_restart_parked(struct work_struct *work)
{
	LIST_HEAD(ready);

	spin_lock_bh(&kw_parked_lock);
	list_splice_init(&kw_parked, &ready);
	spin_unlock_bh(&kw_parked_lock);
	kw_share_start(&ready);
}

void kw_inbox_init(struct kw_inbox *inbox, struct kw_context *context)
{
	*inbox = (struct kw_inbox){ .context = context };
	INIT_LIST_HEAD(&inbox->unfinished);
	INIT_LIST_HEAD(&inbox->finished);
	init_waitqueue_head(&inbox->changed);
}

/* The job is no longer the caller's. */
void kw_inbox_submit(struct kw_inbox *inbox, struct kw_job *job, bool in_a_hurry)
{
	job->req.ops = &kw_job_ops;
	job->inbox = inbox;
	job->claim.cost = job->req.cost;
	job->claim.start = kw_job_start;

	spin_lock_bh(&inbox->context->lock);
	list_add_tail(&job->sibling, &inbox->unfinished);
	if (!in_a_hurry && job->claim.lane == KW_LANE_PUBKEY &&
	    inbox->context->uncollected >= KW_ANSWERS_IN_HAND)
		job->req.options |= KW_REQ_UNHURRIED;
	spin_unlock_bh(&inbox->context->lock);
	kw_share_add(&job->claim);
}

/* Whether @least jobs have finished, or all have. */
bool kw_inbox_has(struct kw_inbox *inbox, u32 least)
{
	bool enough;

	spin_lock_bh(&inbox->context->lock);
	enough = inbox->finished_count >= least || list_empty(&inbox->unfinished);
	spin_unlock_bh(&inbox->context->lock);
	return enough;
}

/* Returns a finished job, which is then the caller's, or NULL. */
struct kw_job *kw_inbox_take(struct kw_inbox *inbox)
{
	struct kw_job *job;

	spin_lock_bh(&inbox->context->lock);
	job = list_first_entry_or_null(&inbox->finished, struct kw_job, sibling);
	if (job) {
		list_del(&job->sibling);
		kw_count_finished(inbox, -1);
	}
	spin_unlock_bh(&inbox->context->lock);
	return job;
}

void kw_inbox_put_back(struct kw_inbox *inbox, struct kw_job *job)
{
	spin_lock_bh(&inbox->context->lock);
	list_add(&job->sibling, &inbox->finished);
	kw_count_finished(inbox, 1);
	wake_up_poll(&inbox->changed, EPOLLIN | EPOLLRDNORM);
	spin_unlock_bh(&inbox->context->lock);
}

/* Afterwards nothing refers to the inbox. A running job frees itself when it ends. */
void kw_inbox_abandon(struct kw_inbox *inbox)
{
	struct kw_job *job, *next;

	spin_lock_bh(&inbox->context->lock);
	list_for_each_entry_safe(job, next, &inbox->unfinished, sibling) {
		WRITE_ONCE(job->inbox, NULL);
		if (kw_share_withdraw(&job->claim))
			list_move(&job->sibling, &inbox->finished);
	}
	kw_count_finished(inbox, -inbox->finished_count);
	spin_unlock_bh(&inbox->context->lock);

	list_for_each_entry_safe(job, next, &inbox->finished, sibling) {
		kw_job_free(job);
		cond_resched();
	}
}

/* No card and no descriptor is left, so each parked job ends at its next try. */
void kw_schedule_module_exit(void)
{
	flush_delayed_work(&kw_parked_work);
}
