/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_CONTEXT_H
#define KEYWAY_DEV_CONTEXT_H

#include <linux/kref.h>
#include <linux/spinlock.h>
#include <linux/xarray.h>

#include "uapi/keyway_dev.h"

/* A context's jobs of one class. */
struct kw_lane {
	struct list_head waiting;
	u64 cost; /* of those running */
	u32 running;
	/* A guide, used with no lock: when its jobs stop waiting for a card, in jiffies, or 0. */
	unsigned long give_up_at;
};

struct kw_context {
	u64 id;
	refcount_t files;
	struct kref ref; /* one for all files, and one for each job */
	struct xarray keys;

	/* Guards the rest, and the lists and states of its inboxes and jobs. */
	spinlock_t lock;
	u32 jobs;
	u32 bytes;
	struct kw_lane lanes[KW_CLASSES];
};

struct kw_context *kw_context_new(void);
struct kw_context *kw_context_share(struct kw_context *context);
void kw_context_close(struct kw_context *context);
int kw_context_charge(struct kw_context *context, u32 bytes);
void kw_context_refund(struct kw_context *context, u32 bytes);

#endif /* KEYWAY_DEV_CONTEXT_H */
