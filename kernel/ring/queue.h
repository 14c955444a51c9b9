/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_QUEUE_H
#define KEYWAY_QUEUE_H

#include <linux/interrupt.h>
#include <linux/spinlock.h>

#include "command.h"
#include "kernel/base/fault.h"

/* Bucket n counts times under 2^n microseconds; the last takes the rest. */
#define KW_LATENCY_BUCKETS 24

/* kw_queue_check() is called this many times in the time that a bulk command may take. */
#define KW_CHECKS_PER_TIMEOUT 8

enum kw_queue_state {
	KW_QUEUE_STOPPED,
	KW_QUEUE_PRIVATE, /* running, but takes only the driver's own requests */
	KW_QUEUE_OPEN,
};

/* None of these counts the driver's own requests. */
enum kw_queue_counter {
	KW_COUNT_COMPLETED,
	KW_COUNT_BYTES,
	KW_COUNT_COST, /* of those that succeeded */
	KW_COUNT_PENDING,
	KW_COUNT_BACKLOGGED,
	KW_COUNT_ERRORS,
	KW_COUNT_REPLAYED,
	KW_COUNT_RESTORED,
	KW_COUNT_LATENCY_NS,
	KW_COUNT_LATENCY,
	KW_QUEUE_COUNTERS = KW_COUNT_LATENCY + KW_LATENCY_BUCKETS,
};

/* How a request is to wait: for room, and for its answer. At most one of the times is set. */
struct kw_submission {
	bool may_backlog;
	u32 poll_ns;  /* spin this long before leaving the answer to an interrupt */
	u32 quiet_ns; /* more may follow: hold the interrupt until none has for this long */
};

#define KW_SUBMIT_PLAINLY ((struct kw_submission){ .may_backlog = true })

/* A command that the card holds. */
struct kw_slot {
	struct kw_request *req; /* NULL when free */
	struct kw_slot *next_free;
	u32 id; /* generation << 16 | index, so that a stale completion cannot match */
	u32 position;
	struct kw_command_memory memory;
};

/* What the last check saw, and for how many checks it has stayed so. */
struct kw_watch {
	u32 position;
	unsigned int checks;
};

struct kw_queue {
	/* Tells the owner that the queue has stopped itself. Called under the lock. */
	void (*on_fault)(struct kw_queue *queue, enum kw_fault fault);
	void *owner;
	struct device *dev;
	void __iomem *registers;
	void __iomem *presence; /* NULL unless a saved machine can miss the card's last writes */
	struct kw_command *commands;
	struct kw_completion *completions;
	struct kw_signals *signals;
	dma_addr_t rings_dma;
	struct kw_limits limits;
	u32 depth;
	u8 card_index;
	u8 index;
	u8 class;
	u8 vector;
	struct tasklet_struct service;

	/* Guards all below and the rings. Dispatch reads the next two without it, as hints. */
	spinlock_t lock;
	enum kw_queue_state state;
	u64 load;    /* the cost of the requests that are pending */
	u32 tail;    /* commands published */
	u32 head;    /* completions consumed */
	u32 last_id; /* of the command before the tail, which the card could alter in the ring */
	u32 awaited; /* the completion for which an interrupt was last asked */
	u32 vouched; /* the first completion that the presence register was not read after */
	u32 slow;    /* pending requests that no other's answer should wait for */
	unsigned int errors_in_a_row;
	struct kw_slot *slots;
	struct kw_slot *free;
	struct list_head backlog;
	struct kw_watch oldest;
	struct kw_watch unclaimed;
	u64 counters[KW_QUEUE_COUNTERS];
	struct kw_command_pools pools;
} ____cacheline_aligned_in_smp;

int kw_queue_init(struct kw_queue *queue);
size_t kw_queue_memory(const struct kw_queue *queue);
bool kw_queue_has_answer(const struct kw_queue *queue);
u32 kw_queue_attend(struct kw_queue *queue, u32 poll_ns);
irqreturn_t kw_queue_interrupt(int irq, void *data);
void kw_queue_start(struct kw_queue *queue);
void kw_queue_set_open(struct kw_queue *queue, bool open);
void kw_queue_stop(struct kw_queue *queue);
void kw_queue_evict(struct kw_queue *queue, bool suspect_requests);
enum kw_fault kw_queue_check(struct kw_queue *queue);
u64 kw_queue_counter(struct kw_queue *queue, enum kw_queue_counter counter);

enum kw_outcome kw_queue_submit(struct kw_queue *queue, struct kw_request *req,
				struct kw_submission how);

#endif /* KEYWAY_QUEUE_H */
