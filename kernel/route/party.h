/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_PARTY_H
#define KEYWAY_DEV_PARTY_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/uidgid.h>

#include "uapi/keyway_dev.h"

/* Kinds of work that are shared out separately. */
enum kw_lane {
	KW_LANE_BULK = KW_CLASS_BULK,
	KW_LANE_PUBKEY = KW_CLASS_PUBKEY,
	KW_LANE_SEARCH, /* for keys that take long to find, on the public-key engines */
	KW_LANES,
};

/* A party's use of one lane, its members' included. */
struct kw_account {
	struct kw_account *parent;
	struct list_head sibling; /* in the parent's active list, or empty */
	struct list_head active;  /* the accounts of members that have had work lately */
	struct list_head jobs;	  /* of a caller: those that wait */
	u32 waiting;
	u32 running;
	u64 running_cost;
	u32 recent_cost;  /* of the dearest of its last few jobs */
	u64 served;	  /* the cost of all that it has started, to compare with its siblings' */
	u64 front;	  /* the most that a member had been served when it started a job */
	u64 finished_ns;  /* when its last job ended */
	u64 last_took_ns; /* how long that had been on a card */
	u64 quickest_ns;  /* the least that a job has taken lately */
	/* A guide, used with no lock: when a user's jobs stop waiting for a card, in jiffies, or 0. */
	unsigned long give_up_at;
};

/* A caller (one process in one context), a process, a user or the machine: each is in the next. */
struct kw_party {
	struct kw_party *parent;
	struct list_head sibling;
	struct list_head members;
	kuid_t uid;
	struct pid *pid;   /* NULL for a user */
	unsigned int refs; /* one for each member, each job and each context that remembers it */
	u64 jobs;
	u64 bytes;
	struct kw_account accounts[KW_LANES];
};

/* Guards all parties and accounts. It may be taken under a context's lock. */
extern spinlock_t kw_party_lock;
extern struct kw_party kw_machine;

void kw_party_module_init(void);
struct kw_party *kw_party_charge(struct kw_party **remembered, u32 bytes);
void kw_party_refund(struct kw_party *caller, u32 bytes);
void kw_party_forget(struct kw_party *remembered);

#endif /* KEYWAY_DEV_PARTY_H */
