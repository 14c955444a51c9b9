// SPDX-License-Identifier: GPL-2.0
/* Gives each request to a card or the CPU, and again if a card hands it back undone. */
#include <linux/rcupdate.h>
#include <linux/sched/clock.h>

#include "dispatch.h"
#include "kernel/base/trace.h"
#include "kernel/card/forget.h"
#include "kernel/card/health.h"
#include "policy.h"

static struct kw_card __rcu *kw_cards[KW_MAX_CARDS] __read_mostly;
static unsigned long kw_card_mask __read_mostly;

static DEFINE_PER_CPU(unsigned int[KW_CLASSES], kw_last_chosen);
DEFINE_PER_CPU(u64[KW_FALLBACKS], kw_fallbacks);

/* Calls for rcu_read_lock(). Returns NULL after the last card. */
static struct kw_card *kw_next_card(unsigned long *cards)
{
	struct kw_card *card = NULL;

	for (; *cards && !card; *cards &= *cards - 1)
		card = rcu_dereference(kw_cards[__ffs(*cards)]);
	return card;
}

/* Whether some card has moved on from this master key: one in service or not, but admitted. */
static bool kw_is_superseded(u64 master)
{
	unsigned long cards = READ_ONCE(kw_card_mask);
	struct kw_card *card;

	while ((card = kw_next_card(&cards))) {
		/* The count only grows, so a stale one is as if the card came a moment later. */
		bool admitted = data_race(card->health->starts);

		if (admitted && READ_ONCE(card->old_master) == master &&
		    READ_ONCE(card->master) != master)
			return true;
	}
	return false;
}

static bool kw_makes_blob(const struct kw_request *req)
{
	return req->key->class == KW_CLASS_PUBKEY &&
	       (kw_operation_info(req->opcode)->traits & KW_MAKES_BLOB);
}

static bool kw_knows(const struct kw_card *card, const struct kw_request *req)
{
	if (!(card->capabilities & req->capability))
		return false;
	if (likely(!(req->flags & KW_FLAG_TYPED_KEY)))
		return true;
	return req->options & KW_REQ_MASTER ? card->capabilities & KW_CAP_SEALED_AES :
					      kw_card_is_since_1_2(card);
}

static bool kw_takes_size(const struct kw_card *card, const struct kw_request *req)
{
	const struct kw_limits *limits = &card->limits[req->key->class];

	return req->key->length <= limits->key && req->src.length <= limits->buffer &&
	       (req->dst.length <= limits->buffer || (req->options & KW_REQ_ANY_LENGTH));
}

/* A new master key reaches the cards one by one. No blob is made under the one on its way out. */
static bool kw_master_suits(const struct kw_card *card, const struct kw_request *req)
{
	/* Pairs with kw_read_masters(). */
	u64 present = smp_load_acquire(&card->master), wanted = req->key->master;

	if (!present || (kw_makes_blob(req) && kw_is_superseded(present)))
		return false;
	return !wanted || wanted == present ||
	       (wanted == READ_ONCE(card->old_master) &&
		(req->opcode == KW_OP_RESEAL || READ_ONCE(card->old_master_serves)));
}

/* Cards take turns, so where their master keys differ, the first card's is that of new blobs. */
static u64 kw_sealing_master(const struct kw_request *req)
{
	unsigned long cards = READ_ONCE(kw_card_mask);
	struct kw_card *card;

	while ((card = kw_next_card(&cards))) {
		if (kw_health_will_serve(card, KW_CLASS_PUBKEY) && kw_knows(card, req) &&
		    kw_takes_size(card, req) && kw_master_suits(card, req))
			return READ_ONCE(card->master);
	}
	return 0;
}

static bool kw_has_master_for(const struct kw_card *card, const struct kw_request *req)
{
	if (likely(!(req->options & KW_REQ_MASTER)))
		return true;
	return kw_master_suits(card, req) &&
	       (!kw_makes_blob(req) || READ_ONCE(card->master) == kw_sealing_master(req));
}

static bool kw_can_do(const struct kw_card *card, const struct kw_request *req)
{
	return kw_knows(card, req) && kw_takes_size(card, req) && kw_has_master_for(card, req);
}

/*
 * Takes the card that will be free soonest, by its outstanding cost and its
 * speed, among those that are in service and able. Equals take turns.
 * Sets @overlaps if any of them has work from this CPU.
 */
static struct kw_queue *kw_choose(const struct kw_request *req, unsigned long cards, bool *overlaps)
{
	unsigned int cls = req->key->class, last = raw_cpu_read(kw_last_chosen[cls]);
	struct kw_queue *best = NULL;
	u64 best_rank = U64_MAX;
	struct kw_card *card;

	while ((card = kw_next_card(&cards))) {
		struct kw_queue *queue;
		u64 load, rank;

		if (!kw_can_do(card, req))
			continue;
		queue = kw_card_queue(card, cls);
		if (READ_ONCE(queue->state) != KW_QUEUE_OPEN)
			continue;

		load = READ_ONCE(queue->load);
		*overlaps |= load;
		rank = load * kw_card_slowness(card, cls) * KW_MAX_CARDS +
		       (card->index - last - 1) % KW_MAX_CARDS;
		if (rank < best_rank) {
			best_rank = rank;
			best = queue;
		}
	}
	return best;
}

static enum kw_outcome kw_submit(struct kw_queue *queue, struct kw_request *req,
				 struct kw_submission how)
{
	unsigned int index = queue->card_index;
	bool polls = how.poll_ns && kw_policy_weighs(req);
	enum kw_outcome outcome;

	raw_cpu_write(kw_last_chosen[queue->class], index);
	if (!test_bit(index, &req->key->cards))
		set_bit(index, &req->key->cards);

	outcome = kw_queue_submit(queue, req, how);
	if (polls)
		kw_stream_poll_ended(raw_cpu_ptr(&kw_streams), outcome == KW_ANSWERED);
	return outcome;
}

static int kw_run_on_cpu(struct kw_request *req, enum kw_fallback reason)
{
	if (req->options & KW_REQ_INTERNAL)
		return -ENODEV;
	if (!req->ops->run_on_cpu)
		return reason == KW_FALLBACK_NO_CARD ? -ENODEV : -EIO;

	this_cpu_inc(kw_fallbacks[reason]);
	trace_keyway_fallback(req->opcode, req->src.length, reason);
	return req->ops->run_on_cpu(req);
}

static int kw_answer_to_errno(enum kw_status status)
{
	switch (status) {
	case KW_STATUS_OK:
		return 0;
	case KW_STATUS_BAD_TAG:
		return -EBADMSG;
	case KW_STATUS_BAD_SIGNATURE:
		return -EKEYREJECTED;
	case KW_STATUS_SHORT_OUTPUT:
		return -EOVERFLOW;
	case KW_STATUS_OTHER_MASTER:
		return -ENOKEY;
	case KW_STATUS_BAD_BLOB:
		return -EILSEQ;
	case KW_STATUS_FORBIDDEN:
		return -EPERM;
	case KW_STATUS_UNFINISHED:
		return -ETIME;
	case KW_STATUS_REVOKED:
		return -EKEYREVOKED;
	case KW_STATUS_EXPIRED:
		return -EKEYEXPIRED;
	default:
		return -EINVAL;
	}
}

static int kw_conclude(struct kw_request *req, enum kw_outcome outcome)
{
	switch (outcome) {
	case KW_QUEUED:
		return -EINPROGRESS;
	case KW_BACKLOGGED:
		return -EBUSY;
	case KW_ANSWERED:
		return kw_answer_to_errno(req->status);
	case KW_FAILED:
		return kw_run_on_cpu(req, req->status == KW_STATUS_BAD_KEY ?
						  KW_FALLBACK_UNSUPPORTED :
						  KW_FALLBACK_CARD_ERROR);
	case KW_EVICTED:
		return kw_run_on_cpu(req, KW_FALLBACK_CARD_ERROR);
	case KW_FULL:
		return kw_run_on_cpu(req, KW_FALLBACK_FULL);
	case KW_TOO_LARGE:
		return kw_run_on_cpu(req, KW_FALLBACK_TOO_LARGE);
	case KW_UNMAPPABLE:
		return kw_run_on_cpu(req, KW_FALLBACK_MAPPING);
	case KW_CLOSED:
		break;
	}
	if (req->ops->run_on_cpu && kw_dispatch_obstacle(req) == -EMSGSIZE)
		return kw_run_on_cpu(req, KW_FALLBACK_TOO_LARGE);
	return kw_run_on_cpu(req, KW_FALLBACK_NO_CARD);
}

/* Tries the cards from the best down: one may have closed or filled up since it was chosen. */
static enum kw_outcome kw_offer(struct kw_queue *queue, struct kw_request *req,
				struct kw_submission how)
{
	unsigned long untried = READ_ONCE(kw_card_mask);
	bool overlaps = false, full = false;

	do {
		enum kw_outcome outcome = kw_submit(queue, req, how);

		if (outcome != KW_CLOSED && outcome != KW_FULL)
			return outcome;
		full |= outcome == KW_FULL;
		untried &= ~BIT(queue->card_index);
		queue = kw_choose(req, untried, &overlaps);
	} while (queue);
	return full ? KW_FULL : KW_CLOSED;
}

static int kw_route(struct kw_request *req)
{
	bool by_cost = kw_policy_is_by_cost(req->options);
	struct kw_submission how = {
		.may_backlog = !by_cost && (req->options & (KW_REQ_MAY_BACKLOG | KW_REQ_ACCEPTED)),
		.poll_ns = req->options & KW_REQ_POLL ? KW_MAX_SLEEP_NS : 0,
		.quiet_ns = req->options & KW_REQ_UNHURRIED ? KW_MAX_SLEEP_NS : 0,
	};
	bool overlaps = false;
	enum kw_outcome outcome = KW_CLOSED;
	struct kw_queue *queue;

	rcu_read_lock();
	queue = kw_choose(req, READ_ONCE(kw_card_mask), &overlaps);
	if (!queue)
		goto out;

	req->submitted_ns = local_clock();
	if (kw_policy_weighs(req) && !kw_policy_wants_card(req, overlaps, &how)) {
		rcu_read_unlock();
		return kw_run_on_cpu(req, KW_FALLBACK_CHEAPER);
	}
	outcome = kw_offer(queue, req, how);
out:
	rcu_read_unlock();
	return kw_conclude(req, outcome);
}

static void kw_request_returned(struct kw_request *req)
{
	int err;

	req->options = (req->options | KW_REQ_ACCEPTED) & ~KW_REQ_POLL;
	if (kw_policy_weighs(req))
		raw_cpu_inc(kw_streams.answers);

	if (unlikely(req->outcome == KW_EVICTED) && !(req->options & KW_REQ_INTERNAL) &&
	    req->evictions < KW_MAX_EVICTIONS) {
		trace_keyway_replay(req);
		err = kw_route(req);
	} else {
		err = kw_conclude(req, req->outcome);
	}
	if (!kw_is_pending(err))
		req->ops->complete(req, err);
}

/**
 * kw_dispatch() - carry out a request, on a card or the CPU
 * @req: the request, with the owner's fields set
 *
 * Neither allocates nor sleeps, and may be called from softirq.
 *
 * Return: the result, or -EINPROGRESS or -EBUSY if @req->ops->complete will be called.
 */
int kw_dispatch(struct kw_request *req)
{
	req->returned = kw_request_returned;
	req->evictions = 0;
	req->owes_notice = false;
	if (unlikely(req->key->cpu_only || (req->options & KW_REQ_CPU_ONLY)))
		return kw_run_on_cpu(req, KW_FALLBACK_UNSUPPORTED);
	return kw_route(req);
}

/* Polls the card that this CPU last gave public-key work. Returns how long that took. */
u32 kw_dispatch_attend(void)
{
	struct kw_card *card;
	u32 spun_ns = 0;

	rcu_read_lock();
	card = rcu_dereference(kw_cards[raw_cpu_read(kw_last_chosen[KW_CLASS_PUBKEY])]);
	if (card && (READ_ONCE(card->open_classes) & BIT(KW_CLASS_PUBKEY)))
		spun_ns = kw_queue_attend(kw_card_queue(card, KW_CLASS_PUBKEY), KW_MAX_SLEEP_NS);
	rcu_read_unlock();
	return spun_ns;
}

/* Says why no card would take @req, or returns 0 if one will, now or after its reset. */
int kw_dispatch_obstacle(const struct kw_request *req)
{
	unsigned long cards = READ_ONCE(kw_card_mask);
	struct kw_card *card;
	int err = -ENODEV;

	rcu_read_lock();
	while (err && (card = kw_next_card(&cards))) {
		if (!kw_health_will_serve(card, req->key->class))
			continue;
		/* The card that comes nearest to taking it gives the reason. */
		if (!kw_knows(card, req))
			err = err == -ENODEV ? -EOPNOTSUPP : err;
		else if (!kw_takes_size(card, req))
			err = err == -ENOKEY ? err : -EMSGSIZE;
		else
			err = kw_has_master_for(card, req) ? 0 : -ENOKEY;
	}
	rcu_read_unlock();
	return err;
}

struct kw_supply kw_dispatch_supply(enum kw_class cls)
{
	unsigned long cards = READ_ONCE(kw_card_mask);
	struct kw_supply supply = {};
	struct kw_card *card;

	rcu_read_lock();
	while ((card = kw_next_card(&cards))) {
		if (READ_ONCE(card->open_classes) & BIT(cls)) {
			supply.capabilities |= kw_card_capabilities(card, cls);
			supply.engines += min_t(u32, card->engines[cls].count, U8_MAX);
			supply.limits.key = max(supply.limits.key, card->limits[cls].key);
			supply.limits.buffer = max(supply.limits.buffer, card->limits[cls].buffer);
			supply.ps_per_cost =
				max(supply.ps_per_cost,
				    1000ULL * kw_card_slowness(card, cls) / KW_SLOWNESS_SCALE);
		}
	}
	rcu_read_unlock();
	return supply;
}

void kw_dispatch_forget(const struct kw_key *key)
{
	unsigned long cards = key->cards;
	struct kw_card *card;

	rcu_read_lock();
	while ((card = kw_next_card(&cards)))
		kw_forget(card, key);
	rcu_read_unlock();
}

/* Changes whenever a card comes into service. */
int kw_dispatch_openings(void)
{
	return atomic_read(&kw_health_openings);
}

u64 kw_dispatch_fallbacks(enum kw_fallback reason)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(kw_fallbacks[reason], cpu));
	return sum;
}

void kw_dispatch_add_card(struct kw_card *card)
{
	rcu_assign_pointer(kw_cards[card->index], card);
	set_bit(card->index, &kw_card_mask);
}

/* Returns once no submitter can be looking at the card. */
void kw_dispatch_remove_card(struct kw_card *card)
{
	clear_bit(card->index, &kw_card_mask);
	RCU_INIT_POINTER(kw_cards[card->index], NULL);
	synchronize_rcu();
}
