/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SHARE_H
#define KEYWAY_SHARE_H

#include "party.h"

/* A job's place in the shares. Its owner sets the first four members. */
struct kw_claim {
	struct kw_party *caller;
	enum kw_lane lane;
	u32 cost;
	/* Called when its turn has come, with no lock held. A job that ends at once passes @ready on. */
	void (*start)(struct kw_claim *claim, struct list_head *ready);

	struct list_head node; /* among those that wait, or are ready */
	bool waiting;	       /* under kw_party_lock */
	u64 submitted_ns;
	u64 started_ns;
};

void kw_share_add(struct kw_claim *job);
bool kw_share_withdraw(struct kw_claim *job);
void kw_share_finish(struct kw_claim *job, u64 now, struct list_head *ready);
void kw_share_start(struct list_head *ready);
void kw_share_module_exit(void);

#endif /* KEYWAY_SHARE_H */
