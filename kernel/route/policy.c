// SPDX-License-Identifier: GPL-2.0
/*
 * When a card is worth using, and when its answer is worth polling for.
 *
 * The crypto API does not say whether a caller will wait or submit more, so the
 * pace is inferred from whether requests overlap. One that is finished at once,
 * by the CPU or a poll, cannot overlap the next; so now and then one is sent off
 * as if it were part of a batch, to see whether a batch follows.
 *
 * A caller that could batch may still be better off if it is answered at once:
 * dm-crypt allocates a request for each one that is left in flight. The driver
 * cannot see that cost, so it times the stream both ways and keeps the quicker.
 *
 * A card that is too slow to poll for costs a wait for each batch, however few
 * requests share it. So there the threshold follows the size of recent batches.
 */
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sizes.h>

#include "policy.h"

#define KW_BATCH_MEMORY	   3 /* lone requests in a row that still count as a batch */
#define KW_TRIAL_SHARE	   100
#define KW_BACK_TO_BACK_NS (200 * NSEC_PER_USEC)
#define KW_MAX_POLL_MISSES 9
#define KW_STREAM_TRUST	   15	  /* requests of a steady stream between looks at the clock */
#define KW_BRIEF	   SZ_16K /* beyond this, a poll that is quicker may still cost more */
#define KW_LAP		   32	  /* requests that are timed together */
#define KW_HEAT_LAPS	   16
#define KW_HOPELESS	   4   /* times its rival's lap, at which a way's heat ends early */
#define KW_WHOLE	   256 /* one request, in a shortfall */

DEFINE_PER_CPU(struct kw_history, kw_history);

struct kw_policy kw_policy __read_mostly = {
	.thresholds = { [0 ... KW_MODES - 1] = { [0 ... KW_PACES - 1] = KW_NEVER } },
};

static bool kw_priority_fixed;

static const char *const kw_offload_names[] = {
	[KW_OFFLOAD_AUTO] = "auto",
	[KW_OFFLOAD_ALWAYS] = "always",
	[KW_OFFLOAD_NAMED] = "named",
};

static int kw_set_offload(const char *value, const struct kernel_param *param)
{
	int offload = sysfs_match_string(kw_offload_names, value);

	if (offload < 0)
		return offload;
	if (kw_priority_fixed &&
	    (offload == KW_OFFLOAD_NAMED) != (kw_policy.offload == KW_OFFLOAD_NAMED))
		return -EBUSY;
	WRITE_ONCE(kw_policy.offload, offload);
	return 0;
}

static int kw_get_offload(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", kw_offload_names[kw_policy.offload]);
}

static const struct kernel_param_ops kw_offload_ops = {
	.set = kw_set_offload,
	.get = kw_get_offload,
};

module_param_cb(offload, &kw_offload_ops, NULL, 0644);
MODULE_PARM_DESC(offload, "auto (where it saves CPU time), always, or named (lowest priority)");

/* From here on, offload can no longer change to or from "named". */
void kw_policy_fix_priority(void)
{
	kernel_param_lock(THIS_MODULE);
	kw_priority_fixed = true;
	kernel_param_unlock(THIS_MODULE);
}

/* A trial that finds no batch has wasted a sleep and a wait, so they are spaced by those. */
static bool kw_start_trial(struct kw_history *history, u64 now, u64 latency_ns)
{
	if (now - history->trial_ns < KW_TRIAL_SHARE * (latency_ns + READ_ONCE(kw_policy.sleep_ns)))
		return false;
	history->trial_ns = now;
	history->returned = 0;
	history->shortfall = 0;
	return true;
}

/* A heat counts only its best lap: the others include whatever else the CPU did. */
static void kw_end_lap(struct kw_history *history, u32 lap_ns, u64 now)
{
	struct kw_race *race = &history->race;
	u32 best = race->laps ? min(race->best_ns[race->polling], lap_ns) : lap_ns;
	u32 rival = race->best_ns[!race->polling];
	u64 lost = (u64)(best - min(best, rival)) * ++race->laps;

	race->best_ns[race->polling] = best;
	if (race->laps < KW_HEAT_LAPS && best / KW_HOPELESS <= rival)
		return;
	race->laps = 0;
	if (best <= rival + rival / 8 && now < race->rematch_ns)
		return;

	race->polling = !race->polling;
	race->rematch_ns = now + KW_TRIAL_SHARE * (lost + READ_ONCE(kw_policy.sleep_ns));
	history->trial_ns = 0;
}

/* Notes that @requests took @ns. Returns whether to poll even for a caller that could batch. */
static bool kw_polling_leads(struct kw_history *history, u32 requests, u64 ns, u64 now)
{
	struct kw_race *race = &history->race;
	u32 timed = race->requests + requests;

	if (ns > requests * KW_BACK_TO_BACK_NS)
		return race->polling;
	/* Behind another request there is no polling, and no holding of the interrupt either. */
	if (race->polling && !history->alone)
		ns += READ_ONCE(kw_policy.sleep_ns) / 4;
	race->elapsed_ns += ns;
	race->requests = timed;
	if (timed >= KW_LAP) {
		kw_end_lap(history, race->elapsed_ns / timed * KW_LAP, now);
		race->elapsed_ns = 0;
		race->requests = 0;
	}
	return race->polling;
}

/*
 * Notes a bulk request's arrival. @overlaps: an earlier one from this CPU is
 * still on a card. @latency_ns: the least that the card would take.
 */
enum kw_pace kw_policy_pace(const struct kw_request *req, bool overlaps, u64 latency_ns)
{
	struct kw_history *history = raw_cpu_ptr(&kw_history);
	bool may_poll = !in_interrupt() && !history->poll_pause, polling_leads = false;
	u64 now = req->submitted_ns, gap = now - history->last_ns;
	u32 requests = 1 + history->trusted, length = req->src.length;

	history->last_ns = now;
	history->trust = 0;
	history->trusted = 0;
	history->poll_pause -= min_t(u32, requests, history->poll_pause);
	history->alone = overlaps ? 0 : min(history->alone + 1, KW_BATCH_MEMORY + 1);
	if (length <= KW_BRIEF && length >= READ_ONCE(*kw_threshold(req->opcode, KW_PACE_POLLED)))
		polling_leads = kw_polling_leads(history, requests, gap, now) && may_poll &&
				latency_ns < READ_ONCE(kw_policy.sleep_ns);

	if (!polling_leads && history->alone <= KW_BATCH_MEMORY)
		return KW_PACE_BATCHED;
	if (gap > requests * KW_BACK_TO_BACK_NS)
		return KW_PACE_SINGLE;
	if (!polling_leads && kw_start_trial(history, now, latency_ns))
		return KW_PACE_BATCHED;

	history->pace = may_poll ? KW_PACE_POLLED : KW_PACE_SINGLE;
	history->trust = KW_STREAM_TRUST;
	return history->pace;
}

/* What came back between two of a task's requests has shared one wait. */
static void kw_note_batch(struct kw_history *history)
{
	u32 batch = min_t(u32, READ_ONCE(history->returned), KW_BATCH);

	if (!batch || in_interrupt())
		return;
	history->returned = 0;
	history->shortfall = (7 * history->shortfall + (KW_BATCH - batch) * KW_WHOLE) / 8;
}

/* Between the batched threshold and the single one, by each request's share of a wait. */
static bool kw_batches_are_too_small(const struct kw_request *req, u32 shortfall)
{
	s64 least = READ_ONCE(*kw_threshold(req->opcode, KW_PACE_BATCHED));
	s64 most = READ_ONCE(*kw_threshold(req->opcode, KW_PACE_SINGLE));
	u32 batch = KW_BATCH * KW_WHOLE - shortfall;

	return (req->src.length - least) * (KW_BATCH - 1) * batch < (most - least) * shortfall;
}

/* Whether a bulk request at this pace costs the CPU less if it stays there. */
bool kw_policy_is_for_cpu(const struct kw_request *req, enum kw_pace pace, u64 latency_ns)
{
	struct kw_history *history = raw_cpu_ptr(&kw_history);

	if (req->src.length < READ_ONCE(*kw_threshold(req->opcode, pace)))
		return true;
	if (pace != KW_PACE_BATCHED || latency_ns < READ_ONCE(kw_policy.sleep_ns))
		return false;
	kw_note_batch(history);
	return kw_batches_are_too_small(req, READ_ONCE(history->shortfall)) &&
	       !kw_start_trial(history, req->submitted_ns, latency_ns);
}

/* The first miss is free: it may only have woken the engine. */
void kw_policy_poll_ended(bool answered)
{
	struct kw_history *history = raw_cpu_ptr(&kw_history);

	if (answered) {
		history->poll_misses = 0;
		return;
	}
	history->poll_pause = BIT(history->poll_misses) - 1;
	history->poll_misses = min(history->poll_misses + 1, KW_MAX_POLL_MISSES);
}
