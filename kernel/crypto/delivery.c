// SPDX-License-Identifier: GPL-2.0
/*
 * When a caller gets its answer. Many of the kernel's callers mishandle a late one,
 * so only those that are known to cope get it through their callback. Any other has
 * it when the call returns: from a card if we may sleep for it, or else from the CPU.
 */
#include "caller.h"
#include "delivery.h"
#include "kernel/route/turn.h"

/* Puts a callback of our own in place of the caller's, and sleeps until that has run. */
static int kw_answer_in_call(struct crypto_async_request *caller, struct kw_request *req,
			     kw_start_fn *start)
{
	crypto_completion_t callback = caller->complete;
	void *data = caller->data;
	DECLARE_CRYPTO_WAIT(wait);
	int err;

	caller->complete = crypto_req_done;
	caller->data = &wait;
	err = crypto_wait_req(start(req), &wait);
	caller->complete = callback;
	caller->data = data;
	return err;
}

static bool kw_dm_crypt_copes(const struct kw_algorithm *algorithm, const struct kw_request *req)
{
	/* The IV mode "elephant" allocates and waits inside our callback. */
	if (unlikely(atomic_read(&algorithm->iv_makers)))
		return false;
	if (KW_DM_CRYPT_MENDED)
		return true;

	/* A bad tag's error can be lost, and so can the place of a read begun in an interrupt. */
	if (algorithm->type == KW_AEAD || in_interrupt())
		return false;
	/*
	 * With no_write_workqueue a write comes from inside submit_bio(), and is submitted
	 * from our callback. It joins the list of whichever task was interrupted, and is lost.
	 */
	return (req->flags & KW_FLAG_DECRYPT) || !current->bio_list;
}

int kw_deliver_cipher(const struct kw_algorithm *algorithm, struct crypto_async_request *caller,
		      struct kw_request *req, kw_start_fn *start)
{
	bool may_sleep = caller->flags & CRYPTO_TFM_REQ_MAY_SLEEP;

	req->options = kw_options_for(caller);
	switch (kw_caller_of(caller)) {
	case KW_CALLER_ASYNC:
		return start(req);
	case KW_CALLER_DM_CRYPT:
		req->options |= KW_REQ_CALLER_ALLOCATES;
		if (kw_dm_crypt_copes(algorithm, req))
			return start(req);
		break;
	case KW_CALLER_WAITER:
		/* With neither flag it may be in an interrupt, as dm-crypt's IV code can be. */
		if ((caller->flags & KW_WAITING_FLAGS) != CRYPTO_TFM_REQ_MAY_BACKLOG)
			break;
		/* Some releases of kTLS take -EBUSY for a failure. */
		req->options |= KW_REQ_ACCEPTED;
		return start(req);
	case KW_CALLER_TLS:
		/*
		 * It drops records that are still out when its socket closes, and good ones
		 * that were out together with a forged one. It does not say that it may sleep,
		 * but it waits at the same place itself whenever a driver is busy.
		 */
		may_sleep = true;
		break;
	case KW_CALLER_ESSIV:
	case KW_CALLER_STRANGER:
		break;
	}

	if (may_sleep && in_task())
		return kw_answer_in_call(caller, req, start);
	req->options |= KW_REQ_CPU_ONLY;
	return start(req);
}

/* For a cipher that no CPU can do. A caller that cannot sleep gets a late answer, or it would get none. */
int kw_deliver_from_card(const struct kw_algorithm *algorithm, struct crypto_async_request *caller,
			 struct kw_request *req, kw_start_fn *start)
{
	bool in_call = caller->flags & CRYPTO_TFM_REQ_MAY_SLEEP;
	enum kw_caller who = kw_caller_of(caller);

	if (who == KW_CALLER_DM_CRYPT) {
		req->options |= KW_REQ_CALLER_ALLOCATES;
		in_call = !kw_dm_crypt_copes(algorithm, req);
	}
	if (who != KW_CALLER_ASYNC && in_call && in_task())
		return kw_answer_in_call(caller, req, start);
	return start(req);
}

static int kw_answer_in_turn(struct crypto_async_request *caller, struct kw_request *req,
			     kw_start_fn *start)
{
	struct kw_turn turn;
	int err;

	if (req->key->cpu_only || (req->options & KW_REQ_CPU_ONLY) ||
	    !(kw_dispatch_supply(KW_CLASS_PUBKEY).capabilities & req->capability))
		return kw_answer_in_call(caller, req, start);

	if (!kw_turn_begin(&turn, req->cost)) {
		if (kw_policy_is_by_cost(req->options))
			req->options |= KW_REQ_CPU_ONLY;
		return kw_answer_in_call(caller, req, start);
	}
	err = kw_answer_in_call(caller, req, start);
	kw_turn_end(&turn);
	return err;
}

/*
 * The CPU's public-key drivers sleep whatever the flags say, so we may too. Some releases
 * of the TPM driver set neither flags nor a callback, and leave both as kmalloc() gave them.
 */
int kw_deliver_pubkey(struct crypto_async_request *caller, struct kw_request *req,
		      kw_start_fn *start)
{
	if (kw_caller_of(caller) == KW_CALLER_ASYNC)
		return start(req);
	return in_task() ? kw_answer_in_turn(caller, req, start) : -EAGAIN;
}
