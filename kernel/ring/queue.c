// SPDX-License-Identifier: GPL-2.0
/*
 * A queue pair: the rings, their signals, and the backlog behind them.
 *
 * A request joins the backlog only under the lock and only while commands are
 * outstanding, and every completion leads to a refill, so it cannot be stranded.
 */
#include <linux/dma-mapping.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/sched/clock.h>

#include "kernel/base/cost.h"
#include "kernel/base/trace.h"
#include "queue.h"

#define KW_ID_GENERATION       BIT(16)
#define KW_RING_ALIGN	       4096
#define KW_SERVICE_BUDGET      256 /* completions before other softirqs get a turn */
#define KW_COLLECT_BATCH       16  /* completions that are worth a run of the tasklet */
#define KW_PUBKEY_BATCH	       4   /* the same, of those that come within KW_MAX_HOLD_NS */
#define KW_MAX_ERRORS_IN_A_ROW 16
#define KW_PUBKEY_PATIENCE     5
#define KW_PUBKEY_CHUNKS       4 /* room for a dozen of the longest requests that /dev/keyway takes */

static size_t kw_completions_offset(const struct kw_queue *queue)
{
	return ALIGN(queue->depth * sizeof(struct kw_command), KW_RING_ALIGN);
}

static size_t kw_signals_offset(const struct kw_queue *queue)
{
	return ALIGN(kw_completions_offset(queue) + queue->depth * sizeof(struct kw_completion),
		     sizeof(struct kw_signals));
}

static size_t kw_rings_size(const struct kw_queue *queue)
{
	return kw_signals_offset(queue) + sizeof(struct kw_signals);
}

static struct kw_command *kw_command_at(const struct kw_queue *queue, u32 position)
{
	return &queue->commands[position & (queue->depth - 1)];
}

static struct kw_completion *kw_completion_at(const struct kw_queue *queue, u32 position)
{
	return &queue->completions[position & (queue->depth - 1)];
}

static bool kw_is_published(const struct kw_queue *queue, u32 position)
{
	u16 phase = le16_to_cpu(READ_ONCE(kw_completion_at(queue, position)->phase));

	return (phase & 1) == !(position & queue->depth);
}

/*
 * How many completions can share the next interrupt: a quarter of a stream of
 * quick commands, so that the card does not run dry. A bulk engine needs no such
 * help, since it holds its interrupt until the submitter pauses.
 */
static u32 kw_batch_size(const struct kw_queue *queue)
{
	if (queue->class == KW_CLASS_BULK || queue->slow)
		return 1;
	return clamp_t(u32, (queue->tail - queue->head) / 4, 1, KW_COLLECT_BATCH);
}

/* Asks for an interrupt. Returns false if that is already too late. */
static bool kw_arm(struct kw_queue *queue)
{
	queue->awaited = queue->head + kw_batch_size(queue) - 1;
	WRITE_ONCE(queue->signals->interrupt_at, cpu_to_le32(queue->awaited));
	/* Pairs with the card's barrier between a completion and reading interrupt_at. */
	mb();
	return !kw_is_published(queue, queue->awaited);
}

static void kw_disarm(struct kw_queue *queue)
{
	WRITE_ONCE(queue->signals->interrupt_at, cpu_to_le32(queue->head - 1));
}

/* An engine that is in a slow command cannot raise an interrupt that it holds. */
static void kw_allow_hold(struct kw_queue *queue, u32 quiet_ns)
{
	if (queue->class == KW_CLASS_PUBKEY && queue->slow)
		quiet_ns = 0;
	WRITE_ONCE(queue->signals->quiet_ns, cpu_to_le32(quiet_ns));
}

/* Tells the card of the commands from position @first on. */
static void kw_publish(struct kw_queue *queue, u32 first)
{
	/* The card reads command_tail, then the commands and their scratch memory. */
	dma_wmb();
	WRITE_ONCE(queue->signals->command_tail, cpu_to_le32(queue->tail));
	/* Pairs with the card's barrier between writing doorbell_at and its last look. */
	mb();
	if (le32_to_cpu(READ_ONCE(queue->signals->doorbell_at)) - first < queue->tail - first)
		writel(0, queue->registers + KW_QREG_DOORBELL);
}

static void kw_count(struct kw_queue *queue, const struct kw_request *req,
		     enum kw_queue_counter counter, s64 amount)
{
	if (likely(!(req->options & KW_REQ_INTERNAL)))
		queue->counters[counter] += amount;
}

static void kw_enter(struct kw_queue *queue, const struct kw_request *req)
{
	WRITE_ONCE(queue->load, queue->load + req->cost);
	queue->slow += req->cost > KW_QUICK_PUBKEY_COST;
	kw_count(queue, req, KW_COUNT_PENDING, 1);
}

static void kw_leave(struct kw_queue *queue, struct kw_request *req, enum kw_outcome outcome)
{
	WRITE_ONCE(queue->load, queue->load - req->cost);
	queue->slow -= req->cost > KW_QUICK_PUBKEY_COST;
	kw_count(queue, req, KW_COUNT_PENDING, -1);
	req->outcome = outcome;
}

/* Writes @req's command at the tail, for the caller to publish. */
static enum kw_outcome kw_place(struct kw_queue *queue, struct kw_request *req)
{
	struct kw_command *command = kw_command_at(queue, queue->tail);
	struct kw_slot *slot = queue->free;

	lockdep_assert_held(&queue->lock);
	if (!slot || !kw_command_get_memory(&queue->pools, req, &slot->memory))
		return KW_FULL;
	if (kw_command_build(queue->dev, req, &slot->memory, command)) {
		kw_command_put_memory(&slot->memory);
		return KW_UNMAPPABLE;
	}

	if (unlikely(queue->presence))
		kw_command_back_up(req, &slot->memory, command);

	queue->free = slot->next_free;
	slot->req = req;
	slot->id += KW_ID_GENERATION;
	slot->position = queue->tail++;
	queue->last_id = slot->id;
	/* A caller may offer more room for a result than this card can be told of. */
	if (unlikely(req->dst.length > queue->limits.buffer))
		command->dst.length = cpu_to_le32(queue->limits.buffer);
	command->id = cpu_to_le32(slot->id);
	trace_keyway_submit(queue->card_index, queue->index, req, slot->id);
	return KW_QUEUED;
}

static void kw_free_slot(struct kw_queue *queue, struct kw_slot *slot)
{
	kw_command_put_memory(&slot->memory);
	slot->req = NULL;
	slot->next_free = queue->free;
	queue->free = slot;
}

static void kw_undo(struct kw_queue *queue, struct kw_slot *slot)
{
	if (kw_command_undo(queue->dev, slot->req, &slot->memory))
		kw_count(queue, slot->req, KW_COUNT_RESTORED, 1);
}

static void kw_count_answer(struct kw_queue *queue, const struct kw_request *req, u64 now)
{
	u64 ns = kw_since(req->submitted_ns, now);
	unsigned int bucket = min(fls64(div_u64(ns, NSEC_PER_USEC)), KW_LATENCY_BUCKETS - 1);

	kw_count(queue, req, KW_COUNT_COMPLETED, 1);
	kw_count(queue, req, KW_COUNT_BYTES, req->src.length);
	/* A refusal takes no time, and would make the card look fast. */
	if (likely(req->status == KW_STATUS_OK))
		kw_count(queue, req, KW_COUNT_COST, req->cost);
	kw_count(queue, req, KW_COUNT_LATENCY_NS, ns);
	kw_count(queue, req, KW_COUNT_LATENCY + bucket, 1);
}

/* Stops at once: nothing more that this queue says can be believed. */
static void kw_distrust(struct kw_queue *queue, enum kw_fault fault)
{
	WRITE_ONCE(queue->state, KW_QUEUE_STOPPED);
	queue->on_fault(queue, fault);
}

static bool kw_is_possible_length(const struct kw_request *req, u32 length)
{
	return length == req->dst.length ||
	       (length < req->dst.length && (req->options & KW_REQ_ANY_LENGTH));
}

/*
 * A restored machine may have a completion without its result. One look at the register, which is
 * slow under an emulator, vouches for all the completions that were published before it.
 */
static bool kw_card_is_present(struct kw_queue *queue)
{
	if (queue->vouched == queue->head) {
		do
			queue->vouched++;
		while (queue->vouched - queue->head < queue->tail - queue->head &&
		       kw_is_published(queue, queue->vouched));
		/* The phases are read before the register. */
		rmb();
		return readl(queue->presence) == KW_PRESENT;
	}
	return true;
}

/* Consumes the published completion at the head. Returns its request, or NULL if it is false. */
static struct kw_request *kw_reap(struct kw_queue *queue, u64 now)
{
	const struct kw_completion *completion = kw_completion_at(queue, queue->head);
	struct kw_request *req;
	struct kw_slot *slot;
	u32 id, length;
	u16 status;

	lockdep_assert_held(&queue->lock);
	/* The card wrote the phase after the rest of the completion and the result. */
	dma_rmb();
	if (unlikely(queue->presence) && !kw_card_is_present(queue)) {
		kw_distrust(queue, KW_FAULT_BUS_MASTER);
		return NULL;
	}
	id = le32_to_cpu(READ_ONCE(completion->id));
	status = le16_to_cpu(READ_ONCE(completion->status));
	length = le32_to_cpu(READ_ONCE(completion->length));
	slot = &queue->slots[id & (queue->depth - 1)];
	req = slot->req;
	if (unlikely(!req || slot->id != id ||
		     (status == KW_STATUS_OK && !kw_is_possible_length(req, length)))) {
		kw_distrust(queue, KW_FAULT_BAD_COMPLETION);
		return NULL;
	}

	req->status = status;
	req->result_length = length;
	trace_keyway_complete(queue->card_index, queue->index, req, id);
	if (likely(status == KW_STATUS_OK) ||
	    (status < BITS_PER_TYPE(req->verdicts) && (req->verdicts & BIT(status)))) {
		kw_command_finish(queue->dev, req, &slot->memory, completion);
		kw_count_answer(queue, req, now);
		kw_leave(queue, req, KW_ANSWERED);
		queue->errors_in_a_row = 0;
	} else {
		kw_undo(queue, slot);
		kw_leave(queue, req, KW_FAILED);
		/* A caller can bring this one about, and must not be able to reset the card. */
		if (status != KW_STATUS_BAD_KEY) {
			kw_count(queue, req, KW_COUNT_ERRORS, 1);
			if (++queue->errors_in_a_row == KW_MAX_ERRORS_IN_A_ROW)
				kw_distrust(queue, KW_FAULT_ERRORS);
		}
	}
	kw_free_slot(queue, slot);
	queue->head++;
	return req;
}

static void kw_refill(struct kw_queue *queue, struct list_head *started, struct list_head *returned)
{
	struct kw_request *req, *next;
	u32 first = queue->tail;

	list_for_each_entry_safe(req, next, &queue->backlog, node) {
		enum kw_outcome outcome = kw_place(queue, req);

		if (outcome == KW_FULL)
			break;
		if (outcome != KW_QUEUED)
			kw_leave(queue, req, outcome);
		list_move_tail(&req->node, outcome == KW_QUEUED ? started : returned);
	}
	if (queue->tail == first)
		return;
	if (queue->class == KW_CLASS_PUBKEY)
		kw_allow_hold(queue, 0);
	kw_publish(queue, first);
}

/* Returns false once there is nothing left to do and the interrupt is armed. */
static bool kw_collect(struct kw_queue *queue, struct list_head *started,
		       struct list_head *returned)
{
	u64 now = local_clock();
	struct kw_request *req;

	/* Cancels an interrupt that the card is holding. */
	kw_disarm(queue);
	while (queue->state != KW_QUEUE_STOPPED && kw_is_published(queue, queue->head)) {
		req = kw_reap(queue, now);
		if (req)
			list_add_tail(&req->node, returned);
	}
	if (queue->state == KW_QUEUE_STOPPED)
		return false;

	kw_refill(queue, started, returned);
	/* More may finish while the callbacks run, and that needs no interrupt. */
	return !list_empty(returned) || !kw_arm(queue);
}

/* Tells a caller who was told -EBUSY that its request has left the backlog. */
static void kw_give_notice(struct kw_request *req)
{
	if (req->owes_notice) {
		req->owes_notice = false;
		req->ops->complete(req, -EINPROGRESS);
	}
}

static void kw_give_back(struct kw_request *req)
{
	kw_give_notice(req);
	req->returned(req);
}

/*
 * The requests in @started belong to the card again, yet are safe to touch: only
 * this tasklet can complete them, and kw_queue_stop() waits for it.
 */
static void kw_service(struct tasklet_struct *tasklet)
{
	struct kw_queue *queue = from_tasklet(queue, tasklet, service);
	int budget = KW_SERVICE_BUDGET;
	struct kw_request *req, *next;
	bool more;

	do {
		LIST_HEAD(started);
		LIST_HEAD(returned);

		spin_lock(&queue->lock);
		more = kw_collect(queue, &started, &returned);
		spin_unlock(&queue->lock);

		list_for_each_entry_safe(req, next, &started, node)
			kw_give_notice(req);
		list_for_each_entry_safe(req, next, &returned, node) {
			kw_give_back(req);
			budget--;
		}
	} while (more && budget > 0);

	if (more)
		tasklet_schedule(tasklet);
}

bool kw_queue_has_answer(const struct kw_queue *queue)
{
	/* Whoever is moving the head looks at the next entry itself, or asks for a signal. */
	return kw_is_published(queue, data_race(queue->head));
}

irqreturn_t kw_queue_interrupt(int irq, void *data)
{
	struct kw_queue *queue = data;

	tasklet_schedule(&queue->service);
	return IRQ_HANDLED;
}

/*
 * Spins for the next completion, with the lock dropped, and returns the time. Bottom halves
 * stay off: no interrupt is armed, and being preempted would leave the queue unattended.
 */
static u64 kw_spin(struct kw_queue *queue, u64 now, u32 poll_ns) __must_hold(&queue->lock)
{
	u32 position = queue->head;
	u64 start = now;

	spin_unlock(&queue->lock);
	/* No cpu_relax(): the wait is short and bounded, and PAUSE traps in a virtual machine. */
	while (!kw_is_published(queue, position) && now - start < poll_ns)
		now = local_clock();
	spin_lock(&queue->lock);
	return now;
}

/* Polls for an answer that is due, in place of its interrupt. Returns how long that took. */
u32 kw_queue_attend(struct kw_queue *queue, u32 poll_ns)
{
	u64 start, end;

	spin_lock_bh(&queue->lock);
	start = local_clock();
	end = start;
	if (queue->state != KW_QUEUE_STOPPED && queue->tail != queue->head) {
		kw_disarm(queue);
		end = kw_spin(queue, start, poll_ns);
		if (queue->state != KW_QUEUE_STOPPED)
			tasklet_schedule(&queue->service);
	}
	spin_unlock_bh(&queue->lock);
	return min_t(u64, end - start, poll_ns);
}

/* For the only outstanding command. Another CPU may complete it, so it is found again by its id. */
static enum kw_outcome kw_poll(struct kw_queue *queue, u32 poll_ns) __must_hold(&queue->lock)
{
	enum kw_outcome outcome = KW_QUEUED;
	u32 id = queue->last_id;
	struct kw_request *req;
	u64 now;

	now = kw_spin(queue, local_clock(), poll_ns);
	if (queue->state == KW_QUEUE_STOPPED)
		return outcome;
	if (kw_is_published(queue, queue->head) &&
	    le32_to_cpu(READ_ONCE(kw_completion_at(queue, queue->head)->id)) == id) {
		req = kw_reap(queue, now);
		if (req)
			outcome = req->outcome;
	}
	if (!kw_arm(queue) || !list_empty(&queue->backlog))
		tasklet_schedule(&queue->service);
	return outcome;
}

/* Tells the card of the command just placed, and arranges to hear its answer. */
static enum kw_outcome kw_launch(struct kw_queue *queue, struct kw_submission how)
	__must_hold(&queue->lock)
{
	u32 batch = queue->class == KW_CLASS_BULK ? KW_COLLECT_BATCH : KW_PUBKEY_BATCH;
	u32 outstanding = queue->tail - queue->head;
	bool poll = how.poll_ns && outstanding == 1;

	if (poll)
		kw_disarm(queue);
	kw_allow_hold(queue, how.quiet_ns);
	kw_publish(queue, queue->tail - 1);
	if (poll)
		return kw_poll(queue, how.poll_ns);

	/* While a batch keeps coming, collect from here and need no interrupt at all. */
	if (how.quiet_ns && outstanding > batch && kw_is_published(queue, queue->head + batch - 1))
		tasklet_schedule(&queue->service);
	return KW_QUEUED;
}

/**
 * kw_queue_submit() - offer a request to a queue
 * @queue: the queue, which the caller keeps alive
 * @req: the request. After KW_QUEUED or KW_BACKLOGGED it may be gone at any moment.
 * @how: how it is to wait
 *
 * Return: what became of it.
 */
enum kw_outcome kw_queue_submit(struct kw_queue *queue, struct kw_request *req,
				struct kw_submission how)
{
	enum kw_queue_state needed = req->options & KW_REQ_INTERNAL ? KW_QUEUE_PRIVATE :
								      KW_QUEUE_OPEN;
	enum kw_outcome outcome = KW_FULL;

	if (!kw_command_measure(req))
		return KW_TOO_LARGE;

	spin_lock_bh(&queue->lock);
	if (queue->state < needed)
		outcome = KW_CLOSED;
	else if (list_empty(&queue->backlog))
		outcome = kw_place(queue, req);

	if (outcome == KW_QUEUED) {
		kw_enter(queue, req);
		outcome = kw_launch(queue, how);
	} else if (outcome == KW_FULL && how.may_backlog) {
		kw_enter(queue, req);
		kw_count(queue, req, KW_COUNT_BACKLOGGED, 1);
		list_add_tail(&req->node, &queue->backlog);
		req->owes_notice = !(req->options & KW_REQ_ACCEPTED);
		outcome = req->owes_notice ? KW_BACKLOGGED : KW_QUEUED;
	}
	spin_unlock_bh(&queue->lock);
	return outcome;
}

static bool kw_watch_expired(struct kw_watch *watch, bool waiting, u32 position, unsigned int limit)
{
	if (!waiting || position != watch->position)
		watch->checks = 0;
	watch->position = position;
	return waiting && watch->checks++ >= limit;
}

/*
 * Called at a steady pace. A card starts a queue's commands in order, so the
 * time that one spends as the oldest does not depend on the load, and one limit
 * catches both stalled engines and a single lost completion.
 */
enum kw_fault kw_queue_check(struct kw_queue *queue)
{
	unsigned int limit = KW_CHECKS_PER_TIMEOUT;
	enum kw_fault fault = KW_FAULT_NONE;
	bool waiting, due;
	u32 i, age = 0;

	if (queue->class == KW_CLASS_PUBKEY)
		limit *= KW_PUBKEY_PATIENCE;

	spin_lock_bh(&queue->lock);
	for (i = 0; i < queue->depth && queue->tail != queue->head; i++) {
		if (queue->slots[i].req)
			age = max(age, queue->tail - queue->slots[i].position);
	}
	waiting = kw_is_published(queue, queue->head) && queue->head == queue->unclaimed.position;
	/* The rest of a batch may never come, and then no interrupt is owed. */
	if (waiting && queue->awaited - queue->head < queue->tail - queue->head &&
	    !kw_is_published(queue, queue->awaited))
		tasklet_schedule(&queue->service);
	/* A tasklet that is due but gets no CPU time is not the card's fault. */
	due = READ_ONCE(queue->service.state);
	if (kw_watch_expired(&queue->oldest, age, queue->tail - age, limit) && !waiting)
		fault = KW_FAULT_TIMEOUT;
	if (kw_watch_expired(&queue->unclaimed, !due && kw_is_published(queue, queue->head),
			     queue->head, KW_CHECKS_PER_TIMEOUT / 2))
		fault = KW_FAULT_LOST_INTERRUPT;
	if (queue->state == KW_QUEUE_STOPPED)
		fault = KW_FAULT_NONE;
	spin_unlock_bh(&queue->lock);
	return fault;
}

/* The card has just been reset, and the queue is empty. */
void kw_queue_start(struct kw_queue *queue)
{
	void __iomem *registers = queue->registers;

	spin_lock_bh(&queue->lock);
	memset(queue->commands, 0, kw_rings_size(queue));
	queue->head = 0;
	queue->tail = 0;
	queue->awaited = 0;
	queue->vouched = 0;
	queue->errors_in_a_row = 0;
	queue->oldest.checks = 0;
	queue->unclaimed.checks = 0;

	lo_hi_writeq(queue->rings_dma, registers + KW_QREG_COMMANDS);
	lo_hi_writeq(queue->rings_dma + kw_completions_offset(queue),
		     registers + KW_QREG_COMPLETIONS);
	lo_hi_writeq(queue->rings_dma + kw_signals_offset(queue), registers + KW_QREG_SIGNALS);
	writel(queue->depth, registers + KW_QREG_DEPTH);
	writel(queue->class, registers + KW_QREG_CLASS);
	writel(queue->vector, registers + KW_QREG_VECTOR);
	writel(1, registers + KW_QREG_ENABLE);
	WRITE_ONCE(queue->state, KW_QUEUE_PRIVATE);
	spin_unlock_bh(&queue->lock);
}

void kw_queue_set_open(struct kw_queue *queue, bool open)
{
	spin_lock_bh(&queue->lock);
	if (queue->state != KW_QUEUE_STOPPED)
		WRITE_ONCE(queue->state, open ? KW_QUEUE_OPEN : KW_QUEUE_PRIVATE);
	spin_unlock_bh(&queue->lock);
}

/* Afterwards no request enters or leaves. An interrupt can still run the tasklet, to no effect. */
void kw_queue_stop(struct kw_queue *queue)
{
	spin_lock_bh(&queue->lock);
	WRITE_ONCE(queue->state, KW_QUEUE_STOPPED);
	spin_unlock_bh(&queue->lock);
	tasklet_kill(&queue->service);
}

static struct kw_request *kw_evict_one(struct kw_queue *queue, u32 *cursor, bool suspect)
{
	struct kw_request *req;

	while (*cursor < queue->depth) {
		struct kw_slot *slot = &queue->slots[(*cursor)++];

		req = slot->req;
		if (!req)
			continue;
		kw_undo(queue, slot);
		kw_free_slot(queue, slot);
		req->evictions += suspect;
		return req;
	}

	req = list_first_entry_or_null(&queue->backlog, struct kw_request, node);
	if (req)
		list_del(&req->node);
	return req;
}

/*
 * Gives back every request of a stopped queue, whose card can do no more DMA.
 * Completions that were never consumed are ignored: running again is always safe.
 */
void kw_queue_evict(struct kw_queue *queue, bool suspect_requests)
{
	struct kw_request *req;
	u32 cursor = 0;

	do {
		spin_lock_bh(&queue->lock);
		req = kw_evict_one(queue, &cursor, suspect_requests);
		if (req) {
			kw_leave(queue, req, KW_EVICTED);
			kw_count(queue, req, KW_COUNT_REPLAYED, 1);
		}
		spin_unlock(&queue->lock);
		if (req)
			kw_give_back(req);
		local_bh_enable();
		cond_resched();
	} while (req);
}

u64 kw_queue_counter(struct kw_queue *queue, enum kw_queue_counter counter)
{
	u64 value;

	spin_lock_bh(&queue->lock);
	value = queue->counters[counter];
	spin_unlock_bh(&queue->lock);
	return value;
}

/* As allocated, so in whole powers of two. */
size_t kw_queue_memory(const struct kw_queue *queue)
{
	return sizeof(*queue) + roundup_pow_of_two(queue->depth * sizeof(*queue->slots)) +
	       roundup_pow_of_two(kw_rings_size(queue)) +
	       (queue->pools.shared.count + queue->pools.private.count) * KW_SCRATCH_CHUNK;
}

/* The caller has set on_fault to presence, and limits to vector. Memory is device-managed. */
int kw_queue_init(struct kw_queue *queue)
{
	unsigned int chunks = queue->class == KW_CLASS_BULK ? KW_SCRATCH_MAX_CHUNKS :
							      KW_PUBKEY_CHUNKS;
	void *rings;
	u32 i;

	spin_lock_init(&queue->lock);
	INIT_LIST_HEAD(&queue->backlog);
	tasklet_setup(&queue->service, kw_service);

	queue->slots = devm_kcalloc(queue->dev, queue->depth, sizeof(*queue->slots), GFP_KERNEL);
	if (!queue->slots)
		return -ENOMEM;
	for (i = queue->depth; i--;) {
		queue->slots[i].id = i;
		queue->slots[i].next_free = queue->free;
		queue->free = &queue->slots[i];
	}

	rings = dmam_alloc_coherent(queue->dev, kw_rings_size(queue), &queue->rings_dma,
				    GFP_KERNEL);
	if (!rings)
		return -ENOMEM;
	queue->commands = rings;
	queue->completions = rings + kw_completions_offset(queue);
	queue->signals = rings + kw_signals_offset(queue);

	if (queue->class == KW_CLASS_BULK &&
	    kw_scratch_pool_init_private(&queue->pools.private, queue->dev))
		return -ENOMEM;
	return kw_scratch_pool_init(&queue->pools.shared, queue->dev, min(chunks, queue->depth));
}
