// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a job for a caller that waits for it.
 *
 * A CPU that has nothing else to do goes idle, and in a virtual machine it then takes long to wake.
 * So it spins for a quick public-key answer, and is woken just ahead of a slower one to spin then.
 */
#include <linux/sched/stat.h>

#include "await.h"
#include "kernel/base/cost.h"
#include "kernel/route/dispatch.h"
#include "kernel/route/policy.h"
#include "keys.h"

/* Only a fatal signal ends it: to restart the call would be to do the work twice. */
#define KW_PATIENT_SLEEP (TASK_KILLABLE | TASK_FREEZABLE)

/* Waking can take this long. Beside a job ten times as long, that is not worth a timer. */
#define KW_WAKING_NS  (2 * KW_MAX_SLEEP_NS)
#define KW_MAX_NAP_NS (10 * KW_WAKING_NS)

/*
 * Returns the nap for the key's next job: longer by a part of the time that was spun after this
 * one, or a little shorter if the answer came first. The interrupt ends a nap that is too long.
 */
static u32 kw_nap_and_spin(struct kw_inbox *inbox, u32 nap_ns)
{
	if (wait_event_interruptible_hrtimeout(inbox->changed, READ_ONCE(inbox->finished_count),
					       nap_ns) != -ETIME)
		return nap_ns - nap_ns / 32;
	return nap_ns + (single_task_running() ? kw_dispatch_attend() / 4 : 0);
}

/* A key has no nap, which is 0, until a job has shown how long it takes. */
static u32 kw_fit_nap(u32 nap_ns, u64 latency_ns)
{
	if (latency_ns <= KW_WAKING_NS || latency_ns > KW_MAX_NAP_NS)
		return 0;
	return nap_ns ? min_t(u64, nap_ns, latency_ns) : latency_ns - KW_WAKING_NS;
}

/* Returns false after a fatal signal, and then @job is no longer the caller's. */
bool kw_await(struct kw_job *job)
{
	bool idle = job->claim.lane == KW_LANE_PUBKEY && single_task_running();
	bool slow = job->req.cost > KW_QUICK_PUBKEY_COST;
	u32 nap_ns = READ_ONCE(job->key->nap_ns);
	struct kw_inbox inbox;

	if (idle && !slow)
		job->req.options |= KW_REQ_POLL;
	kw_inbox_init(&inbox, job->context);
	kw_inbox_submit(&inbox, job, idle);
	if (idle && slow && nap_ns)
		nap_ns = kw_nap_and_spin(&inbox, nap_ns);
	if (wait_event_state(inbox.changed, kw_inbox_has(&inbox, 1), KW_PATIENT_SLEEP)) {
		kw_inbox_abandon(&inbox);
		return false;
	}
	if (idle && slow)
		WRITE_ONCE(job->key->nap_ns, kw_fit_nap(nap_ns, job->latency_ns));
	return kw_inbox_take(&inbox);
}
