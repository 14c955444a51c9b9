/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_CONTEXT_H
#define KEYWAY_DEV_CONTEXT_H

#include <linux/kref.h>
#include <linux/spinlock.h>
#include <linux/xarray.h>

#include "kernel/route/party.h"

struct kw_context {
	u64 id;
	refcount_t files;
	struct kref ref; /* one for all files, and one for each job */
	struct xarray keys;
	struct kw_party *last_caller; /* under kw_party_lock */
	spinlock_t lock;	      /* guards its inboxes, and its jobs' places in them */
	u32 uncollected;	      /* the finished jobs in all its inboxes */
};

struct kw_context *kw_context_new(void);
struct kw_context *kw_context_share(struct kw_context *context);
void kw_context_close(struct kw_context *context);
struct kw_party *kw_context_charge(struct kw_context *context, u32 bytes);
void kw_context_refund(struct kw_context *context, struct kw_party *caller, u32 bytes);

#endif /* KEYWAY_DEV_CONTEXT_H */
