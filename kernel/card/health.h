/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_HEALTH_H
#define KEYWAY_HEALTH_H

#include <linux/wait.h>

#include "card.h"

enum kw_card_state {
	KW_CARD_OFFLINE,
	KW_CARD_STARTING,
	KW_CARD_ONLINE,
	KW_CARD_DRAINING,
	KW_CARD_RECOVERING,
	KW_CARD_FAILED,
	KW_CARD_SUSPENDED,
	KW_CARD_REMOVED,
};

struct kw_health {
	struct kw_card *card;
	struct work_struct on_service; /* runs whenever the card enters service; may allocate */
	wait_queue_head_t changed;

	/* Guarded by the card's lock. */
	enum kw_card_state state;
	enum kw_card_state after_resume;
	enum kw_fault last_fault;
	unsigned int classes;	    /* those that have not been given up on */
	unsigned int strikes;	    /* faults since the last spell of good service */
	unsigned int failed_starts; /* in a row */
	unsigned long due;	    /* the next check of progress, or attempt to start */
	unsigned long online_since;
	u64 faults;
	u64 starts;
};

/* Rises whenever a card comes into service. */
extern atomic_t kw_health_openings;

int kw_health_init(struct kw_card *card, work_func_t on_service);
const char *kw_fault_name(enum kw_fault fault);
const char *kw_health_state_name(struct kw_card *card);
bool kw_health_will_serve(const struct kw_card *card, unsigned int cls);
int kw_health_online(struct kw_card *card);
int kw_health_offline(struct kw_card *card);
int kw_health_reset(struct kw_card *card);
int kw_health_selftest(struct kw_card *card);
void kw_health_suspend(struct kw_card *card, enum kw_fault fault);
void kw_health_resume(struct kw_card *card);
void kw_health_give_up(struct kw_card *card);
void kw_health_remove(struct kw_card *card);

#endif /* KEYWAY_HEALTH_H */
