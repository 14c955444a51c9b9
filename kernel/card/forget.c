// SPDX-License-Identifier: GPL-2.0
/*
 * Wipes freed keys from a card's cache. Keys are freed in any context, so this
 * neither sleeps nor allocates: when tags come faster than the card takes them,
 * it forgets every key, and those still in use are simply read again.
 */
#include <linux/kfifo.h>

#include "forget.h"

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

static bool kw_take_next_tag(struct kw_forgetter *forgetter)
{
	bool found = true;

	spin_lock_bh(&forgetter->lock);
	if (forgetter->overflowed) {
		forgetter->overflowed = false;
		kfifo_reset(&forgetter->tags);
		forgetter->key.tag = 0;
	} else {
		found = kfifo_get(&forgetter->tags, &forgetter->key.tag);
	}
	forgetter->busy = found;
	spin_unlock_bh(&forgetter->lock);
	return found;
}

static void kw_send_next(struct kw_forgetter *forgetter)
{
	struct kw_queue *queue = kw_card_queue(forgetter->card, forgetter->key.class);

	/* A queue that refuses is stopped, and the reset that follows empties the cache. */
	while (kw_take_next_tag(forgetter)) {
		memset(&forgetter->req.params, 0, sizeof(forgetter->req.params));
		if (kw_queue_submit(queue, &forgetter->req, KW_SUBMIT_PLAINLY) == KW_QUEUED)
			break;
	}
}

static void kw_forgotten(struct kw_request *req)
{
	struct kw_forgetter *forgetter = container_of(req, struct kw_forgetter, req);

	/* Only a reset can now be trusted to wipe the key. */
	if (req->outcome == KW_FAILED)
		kw_card_report(forgetter->card, KW_FAULT_ERRORS, forgetter->key.class);
	kw_send_next(forgetter);
}

void kw_forget(struct kw_card *card, const struct kw_key *key)
{
	struct kw_forgetter *forgetter = &card->forgetters[key->class];
	bool was_busy;

	spin_lock_bh(&forgetter->lock);
	if (!kfifo_put(&forgetter->tags, key->tag))
		forgetter->overflowed = true;
	was_busy = forgetter->busy;
	forgetter->busy = true;
	spin_unlock_bh(&forgetter->lock);

	if (!was_busy)
		kw_send_next(forgetter);
}

int kw_forget_init(struct kw_card *card)
{
	unsigned int cls;

	card->forgetters = devm_kcalloc(&card->pdev->dev, KW_CLASSES, sizeof(*card->forgetters),
					GFP_KERNEL);
	if (!card->forgetters)
		return -ENOMEM;
	for (cls = 0; cls < KW_CLASSES; cls++) {
		struct kw_forgetter *forgetter = &card->forgetters[cls];

		forgetter->card = card;
		spin_lock_init(&forgetter->lock);
		INIT_KFIFO(forgetter->tags);
		forgetter->key.class = cls;
		forgetter->req = (struct kw_request){
			.returned = kw_forgotten,
			.key = &forgetter->key,
			.opcode = KW_OP_FORGET,
			.options = KW_REQ_INTERNAL | KW_REQ_ACCEPTED,
		};
	}
	return 0;
}
