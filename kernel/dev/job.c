// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a program's request into a job, and a finished job into its result.
 *
 * Only what the driver relies on is checked here. The card judges the rest, and
 * its refusals are answers, which never count against its health.
 */
#include <linux/highmem.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "job.h"
#include "kernel/base/cost.h"
#include "kernel/base/wipe.h"
#include "kernel/route/dispatch.h"
#include "keys.h"

#define KW_USER_VERDICTS                                                                        \
	(BIT(KW_STATUS_BAD_COMMAND) | BIT(KW_STATUS_BAD_LENGTH) | BIT(KW_STATUS_BAD_KEY) |      \
	 BIT(KW_STATUS_BAD_INPUT) | BIT(KW_STATUS_SHORT_OUTPUT) | BIT(KW_STATUS_BAD_TAG) |      \
	 BIT(KW_STATUS_BAD_SIGNATURE) | BIT(KW_STATUS_OTHER_MASTER) | BIT(KW_STATUS_BAD_BLOB) | \
	 BIT(KW_STATUS_FORBIDDEN) | BIT(KW_STATUS_UNFINISHED))

static int kw_class_of(u8 opcode)
{
	switch (opcode) {
	case KW_OP_AES_ECB ... KW_OP_AES_GCM:
		return KW_CLASS_BULK;
	case KW_OP_RSA_ENCRYPT ... KW_OP_CHECK:
	case KW_OP_SEAL ... KW_OP_RESEAL:
		return KW_CLASS_PUBKEY;
	default:
		return -EINVAL;
	}
}

/* A card needs any one of the bits. */
static u32 kw_pubkey_capability(const struct kw_key *key, u8 opcode)
{
	switch (kw_key_algorithm(key)) {
	case KW_KEY_RSA:
		return KW_CAP_RSA;
	case KW_KEY_X25519:
		return KW_CAP_X25519;
	case KW_KEY_DH:
		return KW_CAP_DH;
	case KW_KEY_P256 ... KW_KEY_P521:
		if (opcode == KW_OP_SIGN || opcode == KW_OP_VERIFY)
			return KW_CAP_ECDSA;
		return opcode < KW_OP_CHECK ? KW_CAP_ECDH : KW_CAP_ECDSA | KW_CAP_ECDH;
	default:
		/* A damaged blob, which any card with a master key can refuse. */
		return U32_MAX;
	}
}

static int kw_bulk_output_length(const struct kw_dev_request *request, u32 input)
{
	const struct kw_cipher_params *params = &request->params.cipher;
	s64 length = input;

	if (request->opcode == KW_OP_AES_GCM) {
		length -= le32_to_cpu(params->assoc_length);
		if (length >= 0)
			length += request->flags & KW_FLAG_DECRYPT ? -params->tag_length :
								     params->tag_length;
	}
	if (length < 0)
		return -EINVAL;
	if (length > KW_DEV_MAX_BULK_BYTES)
		return -EMSGSIZE;
	return length > request->dst.length ? -EOVERFLOW : length;
}

/* Sets the lengths of the card's buffers. */
static int kw_measure(const struct kw_dev_request *request, enum kw_class cls, u32 *input,
		      u32 *output)
{
	u64 total = (u64)request->src[0].length + request->src[1].length;
	int length;

	if (request->key.reserved || request->src[0].reserved || request->src[1].reserved ||
	    request->dst.reserved || memchr_inv(request->reserved, 0, sizeof(request->reserved)))
		return -EINVAL;
	if (total > (cls == KW_CLASS_BULK ? KW_DEV_MAX_BULK_BYTES : KW_MAX_PUBKEY_BYTES))
		return -EMSGSIZE;

	if (cls == KW_CLASS_BULK)
		length = kw_bulk_output_length(request, total);
	else
		length = min_t(u32, request->dst.length, KW_MAX_PUBKEY_BYTES);
	*input = total;
	*output = length;
	return min(length, 0);
}

static struct kw_user_key *kw_find_key(struct kw_context *context,
				       const struct kw_dev_request *request, enum kw_class cls)
{
	struct kw_user_key *key;

	if (!request->handle)
		return kw_user_key_read(cls, &request->key);
	if (request->key.addr || request->key.length)
		return ERR_PTR(-EINVAL);

	key = kw_keys_get(&context->keys, request->handle);
	if (!IS_ERR(key) && key->key.class != cls) {
		kw_user_key_put(key);
		return ERR_PTR(-EINVAL);
	}
	return key;
}

static unsigned int kw_pages(u32 length)
{
	return DIV_ROUND_UP(length, PAGE_SIZE);
}

/* Returns memory for @data, described in @list, which has an entry for each page. */
static u8 *kw_alloc_bulk_data(struct kw_data *data, struct scatterlist *list)
{
	u8 *bytes = kvmalloc(data->length, GFP_KERNEL_ACCOUNT);
	unsigned int i;

	data->sg = list;
	if (ZERO_OR_NULL_PTR(bytes))
		return bytes;
	if (!is_vmalloc_addr(bytes)) {
		sg_init_one(list, bytes, data->length);
		return bytes;
	}

	sg_init_table(list, kw_pages(data->length));
	for (i = 0; i < kw_pages(data->length); i++)
		sg_set_page(&list[i], vmalloc_to_page(bytes + i * PAGE_SIZE), PAGE_SIZE, 0);
	return bytes;
}

static void kw_free_bulk_data(u8 *bytes, u32 length)
{
	if (ZERO_OR_NULL_PTR(bytes))
		return;
	kw_wipe_words(bytes, length);
	kvfree(bytes);
}

/* Input and output are apart, so that a replay needs no bounce space. */
static int kw_prepare_bulk(struct kw_job *job)
{
	struct scatterlist *lists = (void *)job->tail;
	struct kw_request *req = &job->req;

	req->capability = KW_CAP_AES_ECB << (req->opcode - KW_OP_AES_ECB);
	req->cost = kw_bulk_cost(req->src.length);
	job->input = kw_alloc_bulk_data(&req->src, lists);
	job->output = kw_alloc_bulk_data(&req->dst, lists + kw_pages(req->src.length));
	return job->input && job->output ? 0 : -ENOMEM;
}

static void kw_prepare_pubkey(struct kw_job *job)
{
	const struct kw_key_header *header = (const void *)job->key->bytes;
	struct kw_request *req = &job->req;

	req->capability = kw_pubkey_capability(req->key, req->opcode);
	req->cost = kw_pubkey_cost(req->key, req->opcode);
	req->options |= KW_REQ_ANY_LENGTH;
	if (req->opcode >= KW_OP_SEAL || header->type == KW_KEY_SEALED)
		req->options |= KW_REQ_MASTER;
	if (req->opcode == KW_OP_GENERATE_SEALED && kw_key_algorithm(req->key) == KW_KEY_RSA)
		job->claim.lane = KW_LANE_SEARCH;

	job->input = job->tail;
	job->output = job->tail;
	req->src.bytes = job->tail;
	req->dst.bytes = job->tail;
}

static int kw_read_input(struct kw_job *job, const struct kw_dev_buffer src[2])
{
	if (copy_from_user(job->input, u64_to_user_ptr(src[0].addr), src[0].length))
		return -EFAULT;
	if (src[1].length &&
	    copy_from_user(job->input + src[0].length, u64_to_user_ptr(src[1].addr), src[1].length))
		return -EFAULT;
	if (is_vmalloc_addr(job->input))
		flush_kernel_vmap_range(job->input, job->req.src.length);
	return 0;
}

static struct kw_job *kw_job_alloc(enum kw_class cls, u32 input, u32 output)
{
	size_t tail = max(input, output);
	struct kw_job *job;

	if (cls == KW_CLASS_BULK)
		tail = (kw_pages(input) + kw_pages(output)) * sizeof(struct scatterlist);
	job = kvmalloc(struct_size(job, tail, tail), GFP_KERNEL_ACCOUNT);
	if (job)
		*job = (struct kw_job){ .req.src.length = input, .req.dst.length = output };
	return job;
}

/* Returns the job, or the reason why the request is refused. */
struct kw_job *kw_job_read(struct kw_context *context, const struct kw_dev_request *request)
{
	int cls = kw_class_of(request->opcode), err;
	struct kw_party *caller;
	struct kw_user_key *key;
	struct kw_job *job;
	u32 input, output;

	err = cls < 0 ? cls : kw_measure(request, cls, &input, &output);
	if (err)
		return ERR_PTR(err);
	key = kw_find_key(context, request, cls);
	if (IS_ERR(key))
		return ERR_CAST(key);
	caller = kw_context_charge(context, input + output);
	err = PTR_ERR_OR_ZERO(caller);
	if (err)
		goto put_key;
	job = kw_job_alloc(cls, input, output);
	if (!job) {
		err = -ENOMEM;
		goto refund;
	}

	job->context = context;
	job->claim.caller = caller;
	job->claim.lane = cls;
	job->key = key;
	job->user_data = request->user_data;
	job->user_output = u64_to_user_ptr(request->dst.addr);
	job->req.key = &key->key;
	job->req.params = request->params;
	job->req.verdicts = KW_USER_VERDICTS;
	job->req.opcode = request->opcode;
	job->req.flags = request->flags;
	job->req.options = KW_REQ_PREFER_CARD | KW_REQ_ACCEPTED;
	if (cls == KW_CLASS_BULK)
		err = kw_prepare_bulk(job);
	else
		kw_prepare_pubkey(job);
	err = err ?: kw_read_input(job, request->src);
	if (!err)
		return job;
	kw_job_free(job);
	return ERR_PTR(err);

refund:
	kw_context_refund(context, caller, input + output);
put_key:
	kw_user_key_put(key);
	return ERR_PTR(err);
}

static int kw_write_output(const struct kw_job *job)
{
	if (is_vmalloc_addr(job->output))
		invalidate_kernel_vmap_range(job->output, job->req.result_length);
	return copy_to_user(job->user_output, job->output, job->req.result_length) ? -EFAULT : 0;
}

/* Fails only if the result itself cannot be written, and can then be called again. */
int kw_job_write(const struct kw_job *job, struct kw_dev_result __user *to)
{
	struct kw_dev_result result = {
		.user_data = job->user_data,
		.error = job->err ?: kw_write_output(job),
		.latency_us = min_t(u64, div_u64(job->latency_ns, NSEC_PER_USEC), U32_MAX),
	};

	if (!result.error || result.error == -EOVERFLOW)
		result.length = job->req.result_length;
	if (!result.error && job->req.key->class == KW_CLASS_BULK)
		memcpy(result.next_iv, job->req.params.cipher.iv, sizeof(result.next_iv));
	return copy_to_user(to, &result, sizeof(result)) ? -EFAULT : 0;
}

/* Does not sleep with bottom halves off. The caller does not hold the context's lock. */
void kw_job_free(struct kw_job *job)
{
	const struct kw_request *req = &job->req;

	if (req->key->class == KW_CLASS_BULK) {
		/* Either may be the secret: CTR's two directions are the same. */
		kw_free_bulk_data(job->input, req->src.length);
		kw_free_bulk_data(job->output, req->dst.length);
	} else {
		memzero_explicit(job->tail, max(req->src.length, req->dst.length));
	}
	kw_user_key_put(job->key);
	kw_context_refund(job->context, job->claim.caller, req->src.length + req->dst.length);
	kvfree(job);
}
