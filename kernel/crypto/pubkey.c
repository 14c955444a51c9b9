// SPDX-License-Identifier: GPL-2.0
/*
 * What every public-key request goes through.
 *
 * The CPU's drivers sleep, so they run on a workqueue. They are allocated for
 * one request at a time: that is cheap beside the arithmetic, keeps no second
 * copy of a key, and cannot recurse when loading one checks a module's signature.
 */
#include <crypto/scatterwalk.h>

#include "caller.h"
#include "delivery.h"
#include "number.h"
#include "pubkey.h"

static struct workqueue_struct *kw_software_wq;

#define to_pubkey_request(request) container_of(request, struct kw_pubkey_request, req)

static void kw_wipe(struct kw_pubkey_request *pk)
{
	memzero_explicit(pk->data, max(pk->req.src.length, pk->req.dst.length));
}

static int kw_finish(struct kw_pubkey_request *pk, int err)
{
	if (!err && pk->req.dst.length) {
		*pk->dst_length = pk->req.options & KW_REQ_ANY_LENGTH ? pk->req.result_length :
									pk->req.dst.length;
		scatterwalk_map_and_copy(pk->data, pk->dst, 0, *pk->dst_length, 1);
	}
	kw_wipe(pk);
	return err;
}

static void kw_pubkey_complete(struct kw_request *req, int err)
{
	struct kw_pubkey_request *pk = to_pubkey_request(req);

	crypto_request_complete(pk->caller, err == -EINPROGRESS ? err : kw_finish(pk, err));
}

static void kw_software_work(struct work_struct *work)
{
	struct kw_pubkey_request *pk = container_of(work, struct kw_pubkey_request, work);
	int err = pk->ctx->algorithm->software(pk);

	local_bh_disable();
	kw_pubkey_complete(&pk->req, err);
	local_bh_enable();
}

static int kw_pubkey_on_cpu(struct kw_request *req)
{
	struct kw_pubkey_request *pk = to_pubkey_request(req);

	INIT_WORK(&pk->work, kw_software_work);
	queue_work(kw_software_wq, &pk->work);
	return -EINPROGRESS;
}

static const struct kw_request_ops kw_pubkey_ops = {
	.run_on_cpu = kw_pubkey_on_cpu,
	.complete = kw_pubkey_complete,
};

/* Whether this may be the kernel's own check of a signature, which root has not given to cards. */
static bool kw_is_for_the_kernel_to_judge(const struct kw_pubkey_request *pk)
{
	return (pk->req.opcode == KW_OP_VERIFY || pk->req.opcode == KW_OP_RSA_ENCRYPT) &&
	       !pk->ctx->marked && !(pk->req.options & KW_REQ_PREFER_CARD) &&
	       READ_ONCE(kw_policy.offload) != KW_OFFLOAD_ALWAYS &&
	       kw_caller_of(pk->caller) != KW_CALLER_ASYNC;
}

/* Starts a request with no input and no output. */
void kw_pubkey_begin(struct kw_pubkey_request *pk, struct kw_pubkey *ctx,
		     struct crypto_async_request *caller, u8 opcode)
{
	pk->ctx = ctx;
	pk->caller = caller;
	pk->req = (struct kw_request){
		.ops = &kw_pubkey_ops,
		.key = &ctx->key,
		.src.bytes = pk->data,
		.dst.bytes = pk->data,
		.opcode = opcode,
		.options = kw_options_for(caller),
	};
	if (kw_is_for_the_kernel_to_judge(pk))
		pk->req.options |= KW_REQ_CPU_ONLY;
	/* With no CPU to overflow to, wait for a full card rather than fail. */
	if (ctx->card_only || ctx->algorithm->card_only)
		pk->req.options |= KW_REQ_PREFER_CARD | KW_REQ_ACCEPTED;
}

int kw_pubkey_set_output(struct kw_pubkey_request *pk, struct scatterlist *dst,
			 unsigned int *dst_length, unsigned int length)
{
	if (*dst_length < length) {
		*dst_length = length;
		return -EOVERFLOW;
	}
	if (sg_nents_for_len(dst, length) < 0)
		return -EINVAL;

	pk->dst = dst;
	pk->dst_length = dst_length;
	pk->req.dst.length = length;
	return 0;
}

/* Takes as input a number from 2 to @modulus - 2, of any length, and pads it to the modulus's. */
int kw_pubkey_read_residue(struct kw_pubkey_request *pk, struct scatterlist *src,
			   unsigned int length, struct kw_number modulus)
{
	unsigned int size = modulus.length, offset = 0;

	if (sg_nents_for_len(src, length) <= 0)
		return -EINVAL;

	pk->req.src.length = size;
	while (length - offset > size) {
		unsigned int excess = min(length - offset - size, size);

		scatterwalk_map_and_copy(pk->data, src, offset, excess, 0);
		if (memchr_inv(pk->data, 0, excess))
			goto refuse;
		offset += excess;
	}

	length -= offset;
	memset(pk->data, 0, size - length);
	scatterwalk_map_and_copy(pk->data + size - length, src, offset, length, 0);
	if (kw_number_is_nontrivial(kw_number(pk->data, size), modulus))
		return 0;
refuse:
	kw_wipe(pk);
	return -EINVAL;
}

static int kw_pubkey_start(struct kw_request *req)
{
	int err = kw_dispatch(req);

	return kw_is_pending(err) ? err : kw_finish(to_pubkey_request(req), err);
}

int kw_pubkey_dispatch(struct kw_pubkey_request *pk)
{
	kw_pubkey_rate(&pk->req);
	return kw_deliver_pubkey(pk->caller, &pk->req, kw_pubkey_start);
}

unsigned int kw_akcipher_max_size(struct crypto_akcipher *tfm)
{
	const struct kw_pubkey *ctx = akcipher_tfm_ctx(tfm);

	return ctx->size;
}

void kw_akcipher_exit(struct crypto_akcipher *tfm)
{
	struct kw_pubkey *ctx = akcipher_tfm_ctx(tfm);

	kw_key_clear(&ctx->key);
}

int kw_pubkey_module_init(void)
{
	kw_software_wq = alloc_workqueue("keyway-software", WQ_UNBOUND, 0);
	return kw_software_wq ? 0 : -ENOMEM;
}

void kw_pubkey_module_exit(void)
{
	destroy_workqueue(kw_software_wq);
}
