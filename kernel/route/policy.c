// SPDX-License-Identifier: GPL-2.0
/* The parameter "offload", and the state on which stream.c and choice.c decide. */
#include <linux/module.h>
#include <linux/preempt.h>

#include "kernel/ring/queue.h"
#include "policy.h"

DEFINE_PER_CPU(struct kw_stream, kw_streams);
struct kw_policy kw_policy __read_mostly;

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

void kw_policy_set_costs(struct kw_cipher_policy *cipher, const u32 ns[KW_TIMINGS])
{
	struct kw_costs costs = kw_costs_from(ns);
	struct kw_situation best = { .batch = KW_FULL_BATCH };

	cipher->costs = costs;
	WRITE_ONCE(cipher->least_for_card, kw_threshold(&costs, best));
}

/*
 * Whether a cipher request should go to a card. If so, sets the times in @how.
 * @overlaps: an earlier request from this CPU is still on a card.
 */
bool kw_policy_wants_card(const struct kw_request *req, bool overlaps, struct kw_submission *how)
{
	const struct kw_costs *costs = &kw_cipher_policy(req->opcode)->costs;
	struct kw_arrival arrival = {
		.now_ns = req->submitted_ns,
		.length = req->src.length,
		.overlaps = overlaps,
		.may_spin = !in_interrupt(),
		.needs_card = !kw_policy_is_by_cost(req->options),
		.caller_allocates = req->options & KW_REQ_CALLER_ALLOCATES,
	};
	enum kw_way way = kw_stream_choose(raw_cpu_ptr(&kw_streams), costs, &arrival);

	/* Either wait, if in vain, costs no more than the sleep that it tried to save. */
	if (way == KW_WAY_POLL)
		how->poll_ns = costs->sleep_ns;
	else if (way == KW_WAY_BATCH)
		how->quiet_ns = costs->sleep_ns / 2;
	return way != KW_WAY_CPU;
}
