// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a job from submission, through dispatch, to its inbox.
 *
 * Cards serve their rings in order. So fairness needs no more than a bound on
 * what each context has there at once: enough to keep every engine busy, and
 * little enough that nobody waits long behind it.
 */
#include <linux/poll.h>
#include <linux/sched/clock.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "kernel/dispatch.h"
#include "schedule.h"

/* A context's share of one engine: at least the first, at most the second, and within the cost. */
#define KW_SHARE_MIN_JOBS 2
#define KW_SHARE_MAX_JOBS 32

static const u32 kw_share_cost[KW_CLASSES] = {
	[KW_CLASS_BULK] = SZ_4M,
	[KW_CLASS_PUBKEY] = 8192,
};

#define KW_RESET_POLL	  (HZ / 100)
#define KW_RESET_PATIENCE (5 * HZ)

static void kw_restart_parked(struct work_struct *work);

/* Running jobs whose only card is being reset. */
static LIST_HEAD(kw_parked);
static DEFINE_SPINLOCK(kw_parked_lock);
static DECLARE_DELAYED_WORK(kw_parked_work, kw_restart_parked);

static struct kw_lane *kw_lane_of(const struct kw_job *job)
{
	return &job->context->lanes[job->req.key->class];
}

static bool kw_share_has_room(const struct kw_lane *lane, const struct kw_job *job)
{
	enum kw_class cls = job->req.key->class;
	u32 engines;

	if (lane->running < KW_SHARE_MIN_JOBS)
		return true;
	engines = kw_dispatch_supply(cls).engines;
	return lane->running < engines * KW_SHARE_MIN_JOBS ||
	       (lane->running < engines * KW_SHARE_MAX_JOBS &&
		lane->cost + job->req.cost <= (u64)engines * kw_share_cost[cls]);
}

/* Moves the jobs that may now run to @ready, for the caller to start once it has unlocked. */
static void kw_admit(struct kw_lane *lane, struct list_head *ready)
{
	struct kw_job *job, *next;

	list_for_each_entry_safe(job, next, &lane->waiting, node) {
		if (!kw_share_has_room(lane, job))
			break;
		lane->running++;
		lane->cost += job->req.cost;
		job->state = KW_JOB_RUNNING;
		list_move_tail(&job->node, ready);
	}
}

static void kw_finish(struct kw_job *job, int err, struct list_head *ready)
{
	struct kw_context *context = job->context;
	struct kw_lane *lane = kw_lane_of(job);
	struct kw_inbox *inbox;

	job->err = err;
	/* The two readings may come from different CPUs' clocks. */
	job->latency_ns = max_t(s64, local_clock() - job->submitted_ns, 0);

	spin_lock_bh(&context->lock);
	lane->running--;
	lane->cost -= job->req.cost;
	kw_admit(lane, ready);
	inbox = job->inbox;
	if (inbox) {
		job->state = KW_JOB_DONE;
		list_move_tail(&job->sibling, &inbox->finished);
		inbox->unfinished_count--;
		inbox->finished_count++;
		/* Under the lock, which the owner takes before the inbox goes. */
		wake_up_poll(&inbox->changed, EPOLLIN | EPOLLRDNORM);
	}
	spin_unlock_bh(&context->lock);
	if (!inbox)
		kw_job_free(job);
}

/*
 * For a job that found no card. Returns 0 if it is worth trying again soon. The
 * patience is the lane's, or each job behind this one would wait as long again.
 */
static int kw_reason_to_give_up(struct kw_job *job)
{
	struct kw_lane *lane = kw_lane_of(job);
	unsigned long give_up_at = READ_ONCE(lane->give_up_at);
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
		WRITE_ONCE(lane->give_up_at, (jiffies + KW_RESET_PATIENCE) | 1);
	else if (time_after(jiffies, give_up_at))
		return -ENODEV;
	return 0;
}

static void kw_returned(struct kw_job *job, int err, struct list_head *ready)
{
	if (likely(err != -ENODEV)) {
		WRITE_ONCE(kw_lane_of(job)->give_up_at, 0);
	} else {
		err = kw_reason_to_give_up(job);
		if (!err) {
			spin_lock_bh(&kw_parked_lock);
			list_add_tail(&job->node, &kw_parked);
			spin_unlock_bh(&kw_parked_lock);
			schedule_delayed_work(&kw_parked_work, KW_RESET_POLL);
			return;
		}
	}
	kw_finish(job, err, ready);
}

/* A job that ends at once can add others to @ready. */
static void kw_start_all(struct list_head *ready)
{
	struct kw_job *job;
	int err;

	while ((job = list_first_entry_or_null(ready, struct kw_job, node))) {
		list_del(&job->node);
		err = kw_dispatch(&job->req);
		if (!kw_is_pending(err))
			kw_returned(job, err, ready);
	}
}

static void kw_job_complete(struct kw_request *req, int err)
{
	LIST_HEAD(ready);

	kw_returned(container_of(req, struct kw_job, req), err, &ready);
	kw_start_all(&ready);
}

static const struct kw_request_ops kw_job_ops = { .complete = kw_job_complete };

static void kw_restart_parked(struct work_struct *work)
{
	LIST_HEAD(ready);

	spin_lock_bh(&kw_parked_lock);
	list_splice_init(&kw_parked, &ready);
	spin_unlock_bh(&kw_parked_lock);
	kw_start_all(&ready);
}

void kw_inbox_init(struct kw_inbox *inbox, struct kw_context *context)
{
	*inbox = (struct kw_inbox){ .context = context };
	INIT_LIST_HEAD(&inbox->unfinished);
	INIT_LIST_HEAD(&inbox->finished);
	init_waitqueue_head(&inbox->changed);
}

/* The job is no longer the caller's. */
void kw_inbox_submit(struct kw_inbox *inbox, struct kw_job *job)
{
	struct kw_lane *lane = kw_lane_of(job);
	LIST_HEAD(ready);

	job->req.ops = &kw_job_ops;
	job->inbox = inbox;
	job->state = KW_JOB_WAITING;
	job->submitted_ns = local_clock();

	spin_lock_bh(&inbox->context->lock);
	list_add_tail(&job->sibling, &inbox->unfinished);
	inbox->unfinished_count++;
	list_add_tail(&job->node, &lane->waiting);
	kw_admit(lane, &ready);
	spin_unlock_bh(&inbox->context->lock);
	kw_start_all(&ready);
}

/* Whether @least jobs have finished, or all have. */
bool kw_inbox_has(struct kw_inbox *inbox, u32 least)
{
	bool enough;

	spin_lock_bh(&inbox->context->lock);
	enough = inbox->finished_count >= least || !inbox->unfinished_count;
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
		inbox->finished_count--;
	}
	spin_unlock_bh(&inbox->context->lock);
	return job;
}

void kw_inbox_put_back(struct kw_inbox *inbox, struct kw_job *job)
{
	spin_lock_bh(&inbox->context->lock);
	list_add(&job->sibling, &inbox->finished);
	inbox->finished_count++;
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
		if (job->state == KW_JOB_WAITING) {
			list_del(&job->node);
			list_move(&job->sibling, &inbox->finished);
		}
	}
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
