// SPDX-License-Identifier: GPL-2.0
/*
 * The users and processes that have requests, and their limits. A request counts against whoever
 * submits it, so nothing is gained by opening contexts or passing them around.
 */
#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "party.h"

/* A party's members have a pool of this many times their own limit, so two can both reach it. */
#define KW_POOL_FACTOR 3

enum kw_level {
	KW_LEVEL_CALLER,
	KW_LEVEL_PROCESS,
	KW_LEVEL_USER,
	KW_LEVELS,
};

/* In quarters of KW_DEV_MAX_*. A process has one more, so that a full context stops no other. */
static const u8 kw_quarters[KW_LEVELS] = { 4, 5, 5 * KW_POOL_FACTOR };

DEFINE_SPINLOCK(kw_party_lock);
struct kw_party kw_machine;

static void kw_party_init(struct kw_party *party, struct kw_party *parent)
{
	unsigned int lane;

	party->parent = parent;
	INIT_LIST_HEAD(&party->members);
	for (lane = 0; lane < KW_LANES; lane++) {
		struct kw_account *account = &party->accounts[lane];

		account->parent = parent ? &parent->accounts[lane] : NULL;
		INIT_LIST_HEAD(&account->sibling);
		INIT_LIST_HEAD(&account->active);
		INIT_LIST_HEAD(&account->jobs);
	}
}

void kw_party_module_init(void)
{
	kw_party_init(&kw_machine, NULL);
}

static bool kw_party_is_current(const struct kw_party *party)
{
	return uid_eq(party->uid, current_uid()) &&
	       (!party->pid || party->pid == task_tgid(current));
}

/* Takes @spare, and makes it a member of @parent that stands for the current task. */
static struct kw_party *kw_party_add(struct kw_party *parent, struct kw_party **spare)
{
	struct kw_party *party = *spare;

	*spare = NULL;
	kw_party_init(party, parent);
	party->uid = current_uid();
	if (parent != &kw_machine)
		party->pid = get_pid(task_tgid(current));
	list_add(&party->sibling, &parent->members);
	parent->refs++;
	return party;
}

static struct kw_party *kw_party_find_or_add(struct kw_party *parent, struct kw_party **spare)
{
	struct kw_party *party;

	list_for_each_entry(party, &parent->members, sibling) {
		if (kw_party_is_current(party))
			return party;
	}
	return kw_party_add(parent, spare);
}

static void kw_party_put(struct kw_party *party)
{
	lockdep_assert_held(&kw_party_lock);
	while (party && !--party->refs && party != &kw_machine) {
		struct kw_party *parent = party->parent;
		unsigned int lane;

		for (lane = 0; lane < KW_LANES; lane++)
			list_del(&party->accounts[lane].sibling);
		list_del(&party->sibling);
		put_pid(party->pid);
		kfree(party);
		party = parent;
	}
}

/* Nobody takes more than half of what the others have left, so there is room for one more. */
static bool kw_fits(u64 more, u64 held, u64 held_by_all, u64 limit)
{
	return held + more <= limit &&
	       2 * (held + more) + held_by_all - held <= KW_POOL_FACTOR * limit;
}

static struct kw_party *kw_party_take_room(struct kw_party *caller, u32 bytes)
{
	struct kw_party *party = caller;
	unsigned int level;

	for (level = 0; level < KW_LEVELS; level++, party = party->parent) {
		u64 quarters = kw_quarters[level];

		if (!kw_fits(1, party->jobs, party->parent->jobs,
			     KW_DEV_MAX_REQUESTS / 4 * quarters))
			return ERR_PTR(-EAGAIN);
		if (!kw_fits(bytes, party->bytes, party->parent->bytes,
			     KW_DEV_MAX_BYTES / 4 * quarters))
			return ERR_PTR(-ENOBUFS);
	}
	for (party = caller; party; party = party->parent) {
		party->jobs++;
		party->bytes += bytes;
	}
	caller->refs++;
	return caller;
}

static struct kw_party *kw_party_charge_newcomer(struct kw_party **remembered, u32 bytes)
{
	struct kw_party *spares[KW_LEVELS] = {}, *party = ERR_PTR(-ENOMEM);
	unsigned int level;

	for (level = 0; level < KW_LEVELS; level++) {
		spares[level] = kzalloc(sizeof(*party), GFP_KERNEL_ACCOUNT);
		if (!spares[level])
			goto free_spares;
	}

	spin_lock_bh(&kw_party_lock);
	party = kw_party_find_or_add(&kw_machine, &spares[KW_LEVEL_USER]);
	party = kw_party_find_or_add(party, &spares[KW_LEVEL_PROCESS]);
	party = kw_party_add(party, &spares[KW_LEVEL_CALLER]);
	party->refs++;
	kw_party_put(*remembered);
	*remembered = party;
	party = kw_party_take_room(party, bytes);
	spin_unlock_bh(&kw_party_lock);

free_spares:
	for (level = 0; level < KW_LEVELS; level++)
		kfree(spares[level]);
	return party;
}

/**
 * kw_party_charge() - make room for one job of the current task
 * @remembered: a context's last caller, which may be NULL, and is updated
 * @bytes: the job's input and output
 *
 * Return: the caller, which lasts until the job's refund, or the reason to refuse the job.
 */
struct kw_party *kw_party_charge(struct kw_party **remembered, u32 bytes)
{
	struct kw_party *caller = NULL;

	spin_lock_bh(&kw_party_lock);
	if (*remembered && kw_party_is_current(*remembered))
		caller = kw_party_take_room(*remembered, bytes);
	spin_unlock_bh(&kw_party_lock);
	return caller ?: kw_party_charge_newcomer(remembered, bytes);
}

void kw_party_refund(struct kw_party *caller, u32 bytes)
{
	struct kw_party *party;

	spin_lock_bh(&kw_party_lock);
	for (party = caller; party; party = party->parent) {
		party->jobs--;
		party->bytes -= bytes;
	}
	kw_party_put(caller);
	spin_unlock_bh(&kw_party_lock);
}

void kw_party_forget(struct kw_party *remembered)
{
	spin_lock_bh(&kw_party_lock);
	kw_party_put(remembered);
	spin_unlock_bh(&kw_party_lock);
}
