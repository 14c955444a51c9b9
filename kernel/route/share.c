// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whose job goes to a card next: the least served user's least served process's. The
 * contexts of a process take turns.
 *
 * Cards serve their rings in order, so that alone would do nothing for a caller that sends one
 * request at a time: each would wait behind all that the others have there. So a party that has
 * had more than an active rival also gives way to it, even between the rival's requests.
 */
#include <linux/delay.h>
#include <linux/sched/clock.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "dispatch.h"
#include "share.h"

/* A user's jobs on one engine: at least the first, at most the second, and within the window. */
#define KW_MIN_JOBS 2
#define KW_MAX_JOBS 32

/* In units of cost. */
static const struct {
	u32 window; /* also the most that a party saves up by being idle */
	u32 slight; /* so little that a rival hardly notices it ahead of its own job */
} kw_lane_costs[KW_LANES] = {
	[KW_LANE_BULK] = { SZ_4M, SZ_64K },
	[KW_LANE_PUBKEY] = { 8192, 256 },
};

/* A party is expected back for a few times as long as its last job took, within bounds. */
#define KW_LINGER_FACTOR 4
#define KW_MIN_LINGER_NS (2 * NSEC_PER_MSEC)
#define KW_MAX_LINGER_NS (50 * NSEC_PER_MSEC)

#define KW_NAP_US      250
#define KW_MAX_REST_NS NSEC_PER_SEC
#define KW_SEARCH_REST 3 /* times as long as the search held an engine */

/* One pass over a lane. */
struct kw_round {
	enum kw_lane lane;
	u32 engines;
	u64 ps_per_cost;
	u64 now;
	u64 again_ns;
};

/* These admit the jobs that only time held back. A timer's tick is too coarse for a short rest. */
static void kw_admit_after_nap(struct work_struct *work);
static void kw_admit_rested(struct work_struct *work);
static DECLARE_WORK(kw_nap_work, kw_admit_after_nap);
static DECLARE_DELAYED_WORK(kw_rest_work, kw_admit_rested);

static void kw_admit_again_in(u64 ns)
{
	if (ns >= TICK_NSEC)
		schedule_delayed_work(&kw_rest_work, nsecs_to_jiffies(ns));
	else if (ns)
		schedule_work(&kw_nap_work);
}

static struct kw_account *kw_account_of(const struct kw_claim *job)
{
	return &job->caller->accounts[job->lane];
}

static bool kw_was_busy_within(const struct kw_account *account, u64 ns, u64 now)
{
	return account->waiting || account->running || kw_since(account->finished_ns, now) < ns;
}

static bool kw_is_active(const struct kw_account *account, u64 now)
{
	u64 linger = KW_LINGER_FACTOR * account->last_took_ns;

	return kw_was_busy_within(account, clamp_t(u64, linger, KW_MIN_LINGER_NS, KW_MAX_LINGER_NS),
				  now);
}

static bool kw_has_room(const struct kw_account *user, u64 windows, const struct kw_round *round)
{
	windows *= round->engines;
	return user->running < windows * KW_MIN_JOBS ||
	       (user->running < windows * KW_MAX_JOBS &&
		user->running_cost < windows * kw_lane_costs[round->lane].window);
}

/* A user's window may be full of jobs that are stuck, so a context with none has a second one. */
static struct kw_claim *kw_first_with_room(struct kw_account *process, struct kw_round *round)
{
	struct kw_account *caller;

	list_for_each_entry(caller, &process->active, sibling) {
		if (!caller->running || kw_has_room(process->parent, 1, round))
			return list_first_entry(&caller->jobs, struct kw_claim, node);
	}
	return NULL;
}

/*
 * Taking turns is not enough beside a rival whose jobs are far cheaper, so the card is left to it
 * for as long as the last dear job took, unless it goes quiet. A lone job of ordinary cost is never
 * held up for that.
 */
static bool kw_must_rest(const struct kw_account *account, const struct kw_account *rival, u32 cost,
			 const struct kw_round *round)
{
	u64 rest = min_t(u64, account->last_took_ns, KW_MAX_REST_NS);

	return cost / 2 > rival->recent_cost &&
	       (account->waiting > 1 || cost > kw_lane_costs[round->lane].window / 4) &&
	       kw_since(account->finished_ns, round->now) < rest &&
	       kw_was_busy_within(rival, max_t(u64, rest / 2, KW_MIN_LINGER_NS), round->now);
}

/*
 * Where most of a job's time is the way to the card and back, a short queue there does no harm.
 * The card's speed is only an estimate, so this is risked only with cheap jobs.
 */
static bool kw_is_harmless(const struct kw_account *account, const struct kw_account *rival,
			   u32 cost, const struct kw_round *round)
{
	return cost <= kw_lane_costs[round->lane].slight / 2 && round->ps_per_cost &&
	       (account->running_cost + cost) * round->ps_per_cost <= rival->quickest_ns * 1000 / 2;
}

/* While a rival has had less, a party keeps each engine busy but builds up no queue. */
static bool kw_must_give_way(struct kw_account *account, u32 cost, struct kw_round *round)
{
	struct kw_account *rival;

	if (account->running_cost + cost <= (u64)round->engines * kw_lane_costs[round->lane].slight)
		return false;

	list_for_each_entry(rival, &account->parent->active, sibling) {
		if (rival->served >= account->served || kw_is_harmless(account, rival, cost, round))
			continue;
		if (account->running >= round->engines && kw_is_active(rival, round->now))
			return true;
		if (kw_must_rest(account, rival, cost, round)) {
			/* The rest ends early if the rival goes quiet. */
			round->again_ns = 1;
			return true;
		}
	}
	return false;
}

/* One that has gone quiet leaves its parent's list, once no rest can be for its sake. */
static bool kw_is_waiting(struct kw_account *account, u64 now)
{
	if (!kw_was_busy_within(account, KW_MAX_REST_NS / 2, now))
		list_del_init(&account->sibling);
	return account->waiting;
}

/* The next job of the least served of @parent's members that may start one. */
static __always_inline struct kw_claim *kw_least_served(
	struct kw_account *parent, struct kw_round *round,
	struct kw_claim *(*next_job_of)(struct kw_account *member, struct kw_round *round))
{
	struct kw_claim *job, *chosen = NULL;
	struct kw_account *member, *next;
	u64 least = U64_MAX;

	list_for_each_entry_safe(member, next, &parent->active, sibling) {
		if (!kw_is_waiting(member, round->now) || member->served >= least)
			continue;
		job = next_job_of(member, round);
		if (job && !kw_must_give_way(member, job->cost, round)) {
			least = member->served;
			chosen = job;
		}
	}
	return chosen;
}

static struct kw_claim *kw_next_job_of(struct kw_account *user, struct kw_round *round)
{
	if (!kw_has_room(user, 2, round))
		return NULL;
	return kw_least_served(user, round, kw_first_with_room);
}

/*
 * A command that searches for a key can hold an engine for most of a second, and the search
 * goes on without it. So all callers together send one at a time, and they pause after one that
 * was in other work's way.
 */
static bool kw_search_must_wait(struct kw_round *round)
{
	const struct kw_account *searches = &kw_machine.accounts[KW_LANE_SEARCH];
	u64 rest = min_t(u64, KW_SEARCH_REST * searches->last_took_ns, KW_MAX_REST_NS);
	u64 rested = kw_since(searches->finished_ns, round->now);

	if (searches->running)
		return true;
	if (rested >= rest)
		return false;
	round->again_ns = rest - rested;
	return true;
}

static struct kw_claim *kw_next_job(struct kw_round *round)
{
	if (round->lane == KW_LANE_SEARCH && kw_search_must_wait(round))
		return NULL;
	return kw_least_served(&kw_machine.accounts[round->lane], round, kw_next_job_of);
}

/* A process lists only the callers that have a job waiting, in the order of their turns. */
static void kw_stop_waiting(struct kw_claim *job)
{
	struct kw_account *account, *caller = kw_account_of(job);

	job->waiting = false;
	list_del(&job->node);
	for (account = caller; account; account = account->parent)
		account->waiting--;
	if (caller->waiting)
		list_move_tail(&caller->sibling, &caller->parent->active);
	else
		list_del_init(&caller->sibling);
}

static void kw_count_start(struct kw_claim *job, u64 now)
{
	struct kw_account *account;
	u32 cost = job->cost;

	job->started_ns = now;
	for (account = kw_account_of(job); account; account = account->parent) {
		if (account->parent)
			account->parent->front = max(account->parent->front, account->served);
		account->served += cost;
		account->recent_cost = max(cost, account->recent_cost - account->recent_cost / 8);
		account->running++;
		account->running_cost += cost;
	}
}

/* Moves the jobs that may now run to @ready. */
static void kw_admit(enum kw_lane lane, u64 now, struct list_head *ready)
{
	enum kw_class cls = lane == KW_LANE_BULK ? KW_CLASS_BULK : KW_CLASS_PUBKEY;
	const struct kw_account *all = &kw_machine.accounts[lane];
	struct kw_round round = { .lane = lane, .now = now };
	struct kw_supply supply;
	struct kw_claim *job;

	lockdep_assert_held(&kw_party_lock);
	if (!all->waiting)
		return;
	supply = kw_dispatch_supply(cls);
	round.engines = max(supply.engines, 1U);
	round.ps_per_cost = supply.ps_per_cost;
	while (all->waiting && (job = kw_next_job(&round))) {
		kw_stop_waiting(job);
		kw_count_start(job, now);
		list_add_tail(&job->node, ready);
	}
	kw_admit_again_in(round.again_ns);
}

/* Empties @ready, which grows meanwhile if a job ends at once. */
void kw_share_start(struct list_head *ready)
{
	struct kw_claim *job;

	while ((job = list_first_entry_or_null(ready, struct kw_claim, node))) {
		list_del(&job->node);
		job->start(job, ready);
	}
}

static void kw_admit_rested(struct work_struct *work)
{
	unsigned int lane;
	LIST_HEAD(ready);

	spin_lock_bh(&kw_party_lock);
	for (lane = 0; lane < KW_LANES; lane++)
		kw_admit(lane, local_clock(), &ready);
	spin_unlock_bh(&kw_party_lock);
	kw_share_start(&ready);
}

static void kw_admit_after_nap(struct work_struct *work)
{
	usleep_range(KW_NAP_US, 2 * KW_NAP_US);
	kw_admit_rested(work);
}

/* Starts @job once its share allows. */
void kw_share_add(struct kw_claim *job)
{
	struct kw_account *account = kw_account_of(job);
	u32 savings = kw_lane_costs[job->lane].window;
	LIST_HEAD(ready);

	job->submitted_ns = local_clock();
	spin_lock_bh(&kw_party_lock);
	job->waiting = true;
	list_add_tail(&job->node, &account->jobs);
	for (; account->parent; account = account->parent) {
		if (account->served + savings < account->parent->front)
			account->served = account->parent->front - savings;
		if (list_empty(&account->sibling))
			list_add_tail(&account->sibling, &account->parent->active);
		account->waiting++;
	}
	account->waiting++;
	kw_admit(job->lane, job->submitted_ns, &ready);
	spin_unlock_bh(&kw_party_lock);
	kw_share_start(&ready);
}

/* The caller passes @ready, with the jobs that may now run, to kw_share_start(). */
void kw_share_finish(struct kw_claim *job, u64 now, struct list_head *ready)
{
	u64 took_ns = kw_since(job->started_ns, now);
	struct kw_account *account;

	spin_lock_bh(&kw_party_lock);
	/* A search that was in nobody's way earns no pause. */
	if (job->lane == KW_LANE_SEARCH &&
	    !kw_was_busy_within(&kw_machine.accounts[KW_LANE_PUBKEY], took_ns, now))
		took_ns = 0;
	for (account = kw_account_of(job); account; account = account->parent) {
		account->running--;
		account->running_cost -= job->cost;
		account->finished_ns = now;
		account->last_took_ns = took_ns;
		account->quickest_ns =
			min_not_zero(took_ns, account->quickest_ns + account->quickest_ns / 16);
	}
	kw_admit(job->lane, now, ready);
	spin_unlock_bh(&kw_party_lock);
}

/*
 * Takes a job back if it has not started. What held it back is a running job or a rest, and the end
 * of either admits the next.
 */
bool kw_share_withdraw(struct kw_claim *job)
{
	bool waiting;

	spin_lock_bh(&kw_party_lock);
	waiting = job->waiting;
	if (waiting)
		kw_stop_waiting(job);
	spin_unlock_bh(&kw_party_lock);
	return waiting;
}

void kw_share_module_exit(void)
{
	cancel_delayed_work_sync(&kw_rest_work);
	cancel_work_sync(&kw_nap_work);
}
