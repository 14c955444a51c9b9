/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_TURN_H
#define KEYWAY_DEV_TURN_H

#include <linux/completion.h>

#include "share.h"

/* A task's place among those who share the public-key engines. */
struct kw_turn {
	struct completion begun;
	struct kw_claim claim;
};

bool kw_turn_begin(struct kw_turn *turn, u32 cost);
void kw_turn_end(struct kw_turn *turn);
void kw_turn_module_exit(void);

#endif /* KEYWAY_DEV_TURN_H */
