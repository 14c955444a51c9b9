// SPDX-License-Identifier: GPL-2.0
/* xts(paes): XTS whose key is a blob. No CPU can stand in for a card, so requests wait for one. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <crypto/aes.h>
#include <linux/sizes.h>

#include "delivery.h"
#include "families.h"
#include "paes.h"

#define KW_PAES_MAX_UNIT SZ_128K /* fits the bounce space */
#define KW_PAES_RETRY	 (HZ / 100)

static unsigned short paes_wait_s = 120;
module_param(paes_wait_s, ushort, 0644);
MODULE_PARM_DESC(paes_wait_s, "Seconds for which a disk with a sealed key waits for a card");

struct kw_paes {
	const struct kw_algorithm *algorithm;
	struct kw_key key;
	unsigned long stranded_at; /* in jiffies; 0 if the last request found a card */
	int openings;		   /* kw_dispatch_openings() at that time */
	u8 key_bytes[KW_SEALED_AES_SPACE] __aligned(8);
};

struct kw_paes_request {
	struct kw_request req;
	struct crypto_async_request *caller;
	struct list_head parked;
	unsigned long parked_at; /* in jiffies, or 0 */
	bool is_trial;		 /* of a new key */
};

static void kw_retry_parked(struct work_struct *work);

static LIST_HEAD(kw_parked);
static DEFINE_SPINLOCK(kw_parked_lock);
static DECLARE_DELAYED_WORK(kw_retry_work, kw_retry_parked);
static struct workqueue_struct *kw_retry_wq;

static bool kw_has_waited_since(unsigned long start)
{
	return time_after_eq(jiffies, start + READ_ONCE(paes_wait_s) * HZ);
}

/* Once a disk has waited in vain, its requests fail at once, or each would wait as long again. */
static bool kw_should_wait(struct kw_paes *ctx, struct kw_paes_request *request)
{
	int openings = kw_dispatch_openings();
	unsigned long now = (jiffies - 1) | 1;

	if (xchg(&ctx->openings, openings) != openings)
		WRITE_ONCE(ctx->stranded_at, 0);
	request->parked_at = request->parked_at ?: now;
	cmpxchg(&ctx->stranded_at, 0, now);
	if (kw_has_waited_since(request->parked_at))
		return false;
	return !kw_dispatch_obstacle(&request->req) ||
	       (!request->is_trial && !kw_has_waited_since(READ_ONCE(ctx->stranded_at) ?: now));
}

/* Takes dispatch's result, and gives the caller's. */
static int kw_settle(struct kw_paes_request *request, int err)
{
	struct kw_paes *ctx = container_of(request->req.key, struct kw_paes, key);

	if (likely(err != -ENODEV && err != -EIO)) {
		if (unlikely(READ_ONCE(ctx->stranded_at)))
			WRITE_ONCE(ctx->stranded_at, 0);
		return err;
	}
	if (!kw_should_wait(ctx, request)) {
		if (!request->is_trial)
			pr_err_ratelimited("no card has served a sealed disk key in time\n");
		return kw_dispatch_obstacle(&request->req) ?: err;
	}

	spin_lock_bh(&kw_parked_lock);
	list_add_tail(&request->parked, &kw_parked);
	spin_unlock_bh(&kw_parked_lock);
	queue_delayed_work(kw_retry_wq, &kw_retry_work, KW_PAES_RETRY);
	return -EINPROGRESS;
}

static int kw_paes_start(struct kw_request *req)
{
	int err = kw_dispatch(req);

	return kw_is_pending(err) ? err :
				    kw_settle(container_of(req, struct kw_paes_request, req), err);
}

static void kw_paes_complete(struct kw_request *req, int err)
{
	struct kw_paes_request *request = container_of(req, struct kw_paes_request, req);

	err = kw_settle(request, err);
	if (!kw_is_pending(err))
		crypto_request_complete(request->caller, err);
}

static const struct kw_request_ops kw_paes_ops = { .complete = kw_paes_complete };

static void kw_retry_parked(struct work_struct *work)
{
	struct kw_paes_request *request, *next;
	LIST_HEAD(due);
	int err;

	spin_lock_bh(&kw_parked_lock);
	list_splice_init(&kw_parked, &due);
	spin_unlock_bh(&kw_parked_lock);

	list_for_each_entry_safe(request, next, &due, parked) {
		local_bh_disable();
		err = kw_paes_start(&request->req);
		if (!kw_is_pending(err))
			crypto_request_complete(request->caller, err);
		local_bh_enable();
		cond_resched();
	}
}

static int kw_paes_crypt(struct skcipher_request *caller, u8 flags, bool is_trial)
{
	struct kw_paes *ctx = crypto_skcipher_ctx(crypto_skcipher_reqtfm(caller));
	struct kw_paes_request *request = skcipher_request_ctx(caller);
	struct kw_request *req = &request->req;
	u32 length = caller->cryptlen;

	if (length < AES_BLOCK_SIZE)
		return -EINVAL;
	if (length > KW_PAES_MAX_UNIT)
		return -EMSGSIZE;

	request->caller = &caller->base;
	request->parked_at = 0;
	request->is_trial = is_trial;
	req->ops = &kw_paes_ops;
	req->key = &ctx->key;
	req->src = (struct kw_data){ .sg = caller->src, .length = length };
	req->dst = (struct kw_data){ .sg = caller->dst, .length = length };
	req->params = (union kw_params){};
	memcpy(req->params.cipher.iv, caller->iv, AES_BLOCK_SIZE);
	req->capability = KW_CAP_AES_XTS;
	req->cost = kw_bulk_cost(length);
	req->verdicts = KW_SEALED_VERDICTS;
	req->opcode = KW_OP_AES_XTS;
	req->flags = flags | KW_FLAG_TYPED_KEY;
	req->options = KW_REQ_PREFER_CARD | KW_REQ_ACCEPTED | KW_REQ_MASTER;
	req->input_is_public = flags & KW_FLAG_DECRYPT;
	return kw_deliver_from_card(ctx->algorithm, &caller->base, req, kw_paes_start);
}

static int kw_paes_encrypt(struct skcipher_request *caller)
{
	return kw_paes_crypt(caller, 0, false);
}

static int kw_paes_decrypt(struct skcipher_request *caller)
{
	return kw_paes_crypt(caller, KW_FLAG_DECRYPT, false);
}

/* So that a key which cannot work is refused before anything is written with it. */
static int kw_try_key(struct crypto_skcipher *tfm)
{
	struct skcipher_request *trial = skcipher_request_alloc(tfm, GFP_KERNEL);
	u8 *block = kzalloc(max(AES_BLOCK_SIZE, L1_CACHE_BYTES), GFP_KERNEL);
	u8 iv[AES_BLOCK_SIZE] = {};
	DECLARE_CRYPTO_WAIT(wait);
	struct scatterlist sg;
	int err = -ENOMEM;

	if (trial && block) {
		sg_init_one(&sg, block, max(AES_BLOCK_SIZE, L1_CACHE_BYTES));
		skcipher_request_set_callback(trial, KW_WAITING_FLAGS, crypto_req_done, &wait);
		skcipher_request_set_crypt(trial, &sg, &sg, sg.length, iv);
		err = crypto_wait_req(kw_paes_crypt(trial, 0, true), &wait);
	}
	kfree_sensitive(block);
	skcipher_request_free(trial);
	return err;
}

static const char *kw_refusal(int err)
{
	switch (err) {
	case -ENOKEY:
		return "no card has its master key";
	case -EKEYREVOKED:
		return "the host has revoked it";
	case -EKEYEXPIRED:
		return "it has expired";
	case -EILSEQ:
		return "it is damaged";
	default:
		return "no card can try it";
	}
}

static int kw_paes_setkey(struct crypto_skcipher *tfm, const u8 *blob, unsigned int length)
{
	struct kw_paes *ctx = crypto_skcipher_ctx(tfm);
	int err;

	kw_key_set_sealed_aes(&ctx->key, ctx->key_bytes, blob, length);
	if (get_unaligned_le32(blob) != KW_SEALED_MAGIC || !ctx->key.info ||
	    ctx->key.info->type != KW_KEY_AES_XTS) {
		kw_key_clear(&ctx->key);
		return -EINVAL;
	}
	err = kw_try_key(tfm);
	if (err) {
		/* cryptsetup shows only that the table was refused. */
		pr_notice_ratelimited("refusing a sealed disk key: %s\n", kw_refusal(err));
		kw_key_clear(&ctx->key);
	}
	return err;
}

static int kw_paes_init(struct crypto_skcipher *tfm)
{
	struct kw_paes *ctx = crypto_skcipher_ctx(tfm);

	ctx->algorithm = container_of(crypto_skcipher_alg(tfm), struct kw_algorithm, skcipher);
	crypto_skcipher_set_reqsize(tfm, sizeof(struct kw_paes_request));
	return 0;
}

static void kw_paes_exit(struct crypto_skcipher *tfm)
{
	struct kw_paes *ctx = crypto_skcipher_ctx(tfm);

	kw_key_clear(&ctx->key);
}

const struct kw_algorithm kw_paes = {
	.type = KW_SKCIPHER,
	.capability = KW_CAP_SEALED_AES,
	.card_only = true,
	.skcipher = {
		.base = {
			.cra_name = "xts(paes)",
			.cra_driver_name = "xts-paes-keyway",
			.cra_priority = KW_PRIORITY,
			.cra_flags = CRYPTO_ALG_ASYNC | KW_SOFTWARE_MASK,
			.cra_blocksize = AES_BLOCK_SIZE,
			.cra_ctxsize = sizeof(struct kw_paes),
			.cra_module = THIS_MODULE,
		},
		.min_keysize = KW_AES_BLOB_BYTES - 2 * AES_KEYSIZE_128,
		.max_keysize = KW_AES_BLOB_BYTES,
		.ivsize = AES_BLOCK_SIZE,
		.setkey = kw_paes_setkey,
		.encrypt = kw_paes_encrypt,
		.decrypt = kw_paes_decrypt,
		.init = kw_paes_init,
		.exit = kw_paes_exit,
	},
};

int kw_paes_module_init(void)
{
	/* Swap and writeback can depend on it. */
	kw_retry_wq = alloc_workqueue("keyway-paes", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return kw_retry_wq ? 0 : -ENOMEM;
}

void kw_paes_module_exit(void)
{
	cancel_delayed_work_sync(&kw_retry_work);
	destroy_workqueue(kw_retry_wq);
}

MODULE_ALIAS_CRYPTO("xts(paes)");
