/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DISPATCH_H
#define KEYWAY_DISPATCH_H

#include <linux/percpu.h>

#include "kernel/base/request.h"

/* A request that was aboard this many dying cards may be what kills them. */
#define KW_MAX_EVICTIONS 3

/* What the cards in service have for one class. */
struct kw_supply {
	u32 capabilities;
	u32 engines;
	struct kw_limits limits; /* the highest */
	u64 ps_per_cost;	 /* of the slowest card lately, or 0 before any work */
};

struct kw_card;

DECLARE_PER_CPU(u64[KW_FALLBACKS], kw_fallbacks);

int kw_dispatch(struct kw_request *req);
u32 kw_dispatch_attend(void);
int kw_dispatch_obstacle(const struct kw_request *req);
struct kw_supply kw_dispatch_supply(enum kw_class cls);
void kw_dispatch_forget(const struct kw_key *key);
int kw_dispatch_openings(void);
u64 kw_dispatch_fallbacks(enum kw_fallback reason);
void kw_dispatch_add_card(struct kw_card *card);
void kw_dispatch_remove_card(struct kw_card *card);

/* Whether a return value means that a callback will follow, and the request is out of reach. */
static inline bool kw_is_pending(int err)
{
	return err == -EINPROGRESS || err == -EBUSY;
}

#endif /* KEYWAY_DISPATCH_H */
