// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps requests in flight, and holds the driver to the rules for callbacks: one completion if
 * the submission returned -EINPROGRESS or -EBUSY and none otherwise, and one notice of
 * -EINPROGRESS before it if the submission returned -EBUSY and none otherwise.
 *
 * Benchmarks time this loop, so it takes no lock, and reads no clock but jiffies unless it checks
 * a result.
 */
#include <linux/kernel_stat.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/tick.h>
#include <linux/uaccess.h>

#include "internal.h"

struct kt_runner {
	const struct kt_transform *transform;
	struct kt_request request;
	struct kt_load load;
	struct kt_result result;
	struct task_struct *task;
	struct kt_slot *slots;
	u8 *before, *after;
	struct llist_head finished;
	atomic_t breaches;
	unsigned long deadline;
	u64 submitted;
	u64 checking_ns;
	u32 in_flight;
	u32 until_check;
	u32 next_sample;
};

static void hand_back(struct kt_slot *slot)
{
	struct kt_runner *runner = slot->runner;
	struct task_struct *task = runner->task;

	/* Once the slot is on the list the run may end; RCU keeps its task valid. */
	rcu_read_lock();
	if (llist_add(&slot->finished, &runner->finished) && (task != current || !in_task()))
		wake_up_process(task);
	rcu_read_unlock();
}

/* The name tells the driver that this module can bear a late answer. */
static noinline void keyway_async_done(kw_callback_arg *data, int err)
{
	struct kt_slot *slot = kw_callback_data(data);

	if (atomic_read(&slot->completions) || !atomic_read(&slot->events_owed)) {
		atomic_inc(&slot->runner->breaches);
	} else if (err == -EINPROGRESS) {
		atomic_inc(&slot->notices);
	} else {
		slot->completed_with = err;
		atomic_inc(&slot->completions);
		if (atomic_dec_and_test(&slot->events_owed))
			hand_back(slot);
	}
}

static void stranger_done(kw_callback_arg *data, int err)
{
	struct kt_slot *slot = kw_callback_data(data);

	atomic_inc(&slot->runner->breaches);
	keyway_async_done(data, err);
}

static bool was_queued(const struct kt_slot *slot)
{
	return slot->returned == -EINPROGRESS || slot->returned == -EBUSY;
}

static void submit(struct kt_slot *slot)
{
	struct kt_runner *runner = slot->runner;
	bool stranger = runner->request.flags & KT_STRANGER;

	slot->returned = kt_submit(runner->transform, &runner->request, slot,
				   stranger ? stranger_done : keyway_async_done);
	if (atomic_sub_return(was_queued(slot) ? 1 : 2, &slot->events_owed) <= 0)
		hand_back(slot);
}

static void submit_from_tasklet(struct tasklet_struct *tasklet)
{
	submit(container_of(tasklet, struct kt_slot, tasklet));
}

static bool wants_more(const struct kt_runner *runner)
{
	if (runner->load.count && runner->submitted == runner->load.count)
		return false;
	if (runner->load.milliseconds && time_after(jiffies, runner->deadline))
		return false;
	return !runner->submitted || !signal_pending(current);
}

static void start(struct kt_runner *runner, struct kt_slot *slot)
{
	size_t offset;

	if (!wants_more(runner))
		return;

	slot->expected = NULL;
	if (runner->after && !runner->until_check--) {
		offset = (size_t)runner->next_sample * runner->request.arena_size;
		runner->checking_ns -= ktime_get_ns();
		memcpy(slot->arena, runner->before + offset, runner->request.arena_size);
		runner->checking_ns += ktime_get_ns();
		slot->expected = runner->after + offset;
		runner->next_sample = (runner->next_sample + 1) % runner->load.samples;
		runner->until_check = runner->load.check_every - 1;
	}
	atomic_set(&slot->notices, 0);
	atomic_set(&slot->completions, 0);
	atomic_set(&slot->events_owed, 2);
	runner->submitted++;
	runner->in_flight++;

	if (runner->request.flags & KT_SOFTIRQ)
		tasklet_schedule(&slot->tasklet);
	else
		submit(slot);
}

static void judge(struct kt_runner *runner, struct kt_slot *slot)
{
	int err = was_queued(slot) ? slot->completed_with : slot->returned;
	bool backlogged = slot->returned == -EBUSY;
	struct kt_result *result = &runner->result;

	runner->in_flight--;
	result->requests++;
	result->backlogged += backlogged;
	if (atomic_read(&slot->completions) != was_queued(slot) ||
	    atomic_read(&slot->notices) != backlogged ||
	    (backlogged && !(runner->request.flags & KT_MAY_BACKLOG)))
		result->breaches++;

	if (err) {
		if (!result->failed++)
			result->error = err;
	} else if (slot->expected) {
		result->checked++;
		runner->checking_ns -= ktime_get_ns();
		result->wrong += !!memcmp(slot->arena, slot->expected, runner->load.checked_size);
		runner->checking_ns += ktime_get_ns();
	}
}

/* Not even a signal ends this wait: the driver still has our memory. */
static struct llist_node *wait_for_slots(struct kt_runner *runner)
{
	while (llist_empty(&runner->finished)) {
		set_current_state(TASK_UNINTERRUPTIBLE);
		if (llist_empty(&runner->finished))
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	return llist_reverse_order(llist_del_all(&runner->finished));
}

/* Only differences mean anything. A kernel whose tick never stops seems never to idle. */
static u64 busy_ns(void)
{
	u64 busy = 0;
	int cpu;

	for_each_online_cpu(cpu)
		busy += ktime_get_ns() - NSEC_PER_USEC * (get_cpu_idle_time_us(cpu, NULL) +
							  get_cpu_iowait_time_us(cpu, NULL));
	return busy;
}

static void drive(struct kt_runner *runner)
{
	u64 began = ktime_get_ns(), busy_before = busy_ns();
	struct kt_slot *slot, *next;
	struct llist_node *finished;
	u32 i;

	runner->deadline = jiffies + msecs_to_jiffies(runner->load.milliseconds);
	do {
		for (i = 0; i < runner->load.depth; i++)
			start(runner, &runner->slots[i]);
		while (runner->in_flight) {
			finished = wait_for_slots(runner);
			llist_for_each_entry_safe(slot, next, finished, finished) {
				judge(runner, slot);
				if (!(runner->request.flags & KT_BURSTS))
					start(runner, slot);
			}
			cond_resched();
		}
	} while (wants_more(runner));

	runner->result.nanoseconds = ktime_get_ns() - began;
	runner->result.busy_nanoseconds = busy_ns() - busy_before - runner->checking_ns;
	runner->result.breaches += atomic_read(&runner->breaches);
	runner->result.dst_length = kt_dst_length(runner->transform, &runner->slots[0]);
}

static int make_slots(struct kt_runner *runner, const void __user *first_arena)
{
	const struct kt_request *request = &runner->request;
	struct kt_segment *segments;
	struct kt_slot *slot;
	int err;
	u32 i;

	runner->slots = kvcalloc(runner->load.depth, sizeof(*slot), GFP_KERNEL);
	if (!runner->slots)
		return -ENOMEM;
	segments =
		vmemdup_user(u64_to_user_ptr(request->segments),
			     sizeof(*segments) * (request->src_segments + request->dst_segments));
	if (IS_ERR(segments))
		return PTR_ERR(segments);

	err = kt_check_request(runner->transform, request, segments);
	for (i = 0; !err && i < runner->load.depth; i++) {
		slot = &runner->slots[i];
		slot->runner = runner;
		tasklet_setup(&slot->tasklet, submit_from_tasklet);
		err = kt_slot_init(slot, runner->transform, request, segments);
		if (!err && copy_from_user(slot->arena, first_arena, request->arena_size))
			err = -EFAULT;
	}
	kvfree(segments);
	return err;
}

static int copy_samples(u8 **samples, const struct kt_runner *runner, u64 address)
{
	u8 *copy = vmemdup_user(u64_to_user_ptr(address),
				(size_t)runner->load.samples * runner->request.arena_size);

	if (IS_ERR(copy))
		return PTR_ERR(copy);
	*samples = copy;
	return 0;
}

static void free_runner(struct kt_runner *runner)
{
	u32 i;

	for (i = 0; runner->slots && i < runner->load.depth; i++) {
		if (runner->request.flags & KT_SOFTIRQ)
			tasklet_kill(&runner->slots[i].tasklet);
		kt_slot_free(&runner->slots[i]);
	}
	kvfree(runner->slots);
	kvfree(runner->before);
	kvfree(runner->after);
}

static bool within_limits(const struct kt_runner *runner)
{
	const struct kt_request *request = &runner->request;
	const struct kt_load *load = &runner->load;

	if (request->flags & KT_SOFTIRQ &&
	    (request->flags & KT_MAY_SLEEP || runner->transform->type == KT_SIG))
		return false;
	return request->src_segments <= KT_MAX_SEGMENTS &&
	       request->dst_segments <= KT_MAX_SEGMENTS && request->arena_size >= KT_IV_SIZE &&
	       load->depth && load->depth <= KT_MAX_DEPTH && load->samples && load->check_every &&
	       (u64)load->samples * request->arena_size <= KT_MAX_ARENA &&
	       load->checked_size <= request->arena_size;
}

int kt_run(const struct kt_transform *transform, struct kt_run *run, bool is_load)
{
	static const struct kt_load once = {
		.count = 1, .depth = 1, .samples = 1, .check_every = 1
	};
	struct kt_runner runner = {
		.transform = transform,
		.request = run->request,
		.load = is_load ? run->load : once,
		.task = current,
	};
	int err;

	if (!within_limits(&runner))
		return -ERANGE;
	err = make_slots(&runner, u64_to_user_ptr(run->before));
	if (!err && is_load)
		err = copy_samples(&runner.before, &runner, run->before);
	if (!err && is_load)
		err = copy_samples(&runner.after, &runner, run->after);
	if (err)
		goto out;

	drive(&runner);
	run->result = runner.result;
	if (!is_load && copy_to_user(u64_to_user_ptr(run->after), runner.slots[0].arena,
				     runner.request.arena_size))
		err = -EFAULT;
out:
	free_runner(&runner);
	return err;
}
