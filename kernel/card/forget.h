/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_FORGET_H
#define KEYWAY_FORGET_H

#include <linux/kfifo.h>
#include <linux/spinlock.h>

#include "kernel/base/request.h"

struct kw_card;

/* Sends one class of one card its forget commands, one at a time. */
struct kw_forgetter {
	struct kw_card *card;
	spinlock_t lock; /* guards the next three */
	DECLARE_KFIFO(tags, u64, 64);
	bool overflowed;
	bool busy; /* whoever set it owns req and key */
	struct kw_request req;
	struct kw_key key;
};

void kw_forget_init(struct kw_card *card);
void kw_forget(struct kw_card *card, const struct kw_key *key);

#endif /* KEYWAY_FORGET_H */
