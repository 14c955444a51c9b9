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
#include "kernel/base/words.h"
#include "kernel/route/dispatch.h"
#include "keys.h"

#define KW_USER_VERDICTS                                                                   \
	(BIT(KW_STATUS_BAD_COMMAND) | BIT(KW_STATUS_BAD_LENGTH) | BIT(KW_STATUS_BAD_KEY) | \
	 BIT(KW_STATUS_BAD_INPUT) | BIT(KW_STATUS_SHORT_OUTPUT) | BIT(KW_STATUS_BAD_TAG) | \
	 BIT(KW_STATUS_BAD_SIGNATURE) | BIT(KW_STATUS_UNFINISHED) | KW_SEALED_VERDICTS)

static int kw_bulk_output_length(const struct kw_dev_request *request,
				 const struct kw_cipher_info *cipher, u32 input)
{
	const struct kw_cipher_params *params = &request->params.cipher;
	s64 length = input;

	if (cipher->authenticated) {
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

/* Sets the lengths of the card's buffers. @cipher is NULL for a public-key request. */
static int kw_measure(const struct kw_dev_request *request, const struct kw_cipher_info *cipher,
		      u32 *input, u32 *output)
{
	u64 total = (u64)request->src[0].length + request->src[1].length + request->context.length;
	int length;

	if (request->key.reserved || request->src[0].reserved || request->src[1].reserved ||
	    request->dst.reserved || request->context.reserved ||
	    memchr_inv(request->reserved, 0, sizeof(request->reserved)))
		return -EINVAL;
	if (total > (cipher ? KW_DEV_MAX_BULK_BYTES : KW_DEV_MAX_PUBKEY_BYTES))
		return -EMSGSIZE;

	if (cipher)
		length = kw_bulk_output_length(request, cipher, total);
	else
		length = min_t(u32, request->dst.length, KW_DEV_MAX_KEY_BYTES);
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
static int kw_prepare_bulk(struct kw_job *job, const struct kw_cipher_info *cipher)
{
	struct scatterlist *lists = (void *)job->tail;
	struct kw_request *req = &job->req;

	/* A card must not take a key for the other kind, least of all from its cache. */
	if (!(req->flags & KW_FLAG_TYPED_KEY) != !job->key->type)
		return -EINVAL;

	if (job->key->type == KW_KEY_SEALED)
		req->options |= KW_REQ_MASTER;
	req->capability = cipher->capability;
	req->cost = kw_bulk_cost(req->src.length);
	job->input = kw_alloc_bulk_data(&req->src, lists);
	job->output = kw_alloc_bulk_data(&req->dst, lists + kw_pages(req->src.length));
	return job->input && job->output ? 0 : -ENOMEM;
}

static void kw_prepare_pubkey(struct kw_job *job, const struct kw_operation_info *operation)
{
	struct kw_request *req = &job->req;

	kw_pubkey_rate(req);
	req->options |= KW_REQ_ANY_LENGTH;
	if ((operation->traits & KW_MAKES_BLOB) || job->key->type == KW_KEY_SEALED)
		req->options |= KW_REQ_MASTER;
	if (kw_pubkey_is_search(req))
		job->claim.lane = KW_LANE_SEARCH;

	job->input = job->tail;
	job->output = job->tail;
	req->src.bytes = job->tail;
	req->dst.bytes = job->tail;
}

static bool kw_append(u8 **end, const struct kw_dev_buffer *part)
{
	if (part->length && copy_from_user(*end, u64_to_user_ptr(part->addr), part->length))
		return false;
	*end += part->length;
	return true;
}

static int kw_read_input(struct kw_job *job, const struct kw_dev_request *request)
{
	u8 *end = job->input;

	if (!kw_append(&end, &request->src[0]) || !kw_append(&end, &request->src[1]) ||
	    !kw_append(&end, &request->context))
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
	job = kvzalloc(struct_size(job, tail, tail), GFP_KERNEL_ACCOUNT);
	if (job) {
		job->req.src.length = input;
		job->req.dst.length = output;
	}
	return job;
}

/* Returns the job, or the reason why the request is refused. */
struct kw_job *kw_job_read(struct kw_context *context, const struct kw_dev_request *request)
{
	const struct kw_cipher_info *cipher = kw_cipher_info(request->opcode);
	const struct kw_operation_info *operation = cipher ? NULL :
							     kw_operation_info(request->opcode);
	enum kw_class cls = cipher ? KW_CLASS_BULK : KW_CLASS_PUBKEY;
	struct kw_party *caller;
	struct kw_user_key *key;
	struct kw_job *job;
	u32 input, output;
	int err;

	err = cipher || operation ? kw_measure(request, cipher, &input, &output) : -EINVAL;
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
	job->claim.lane = cipher ? KW_LANE_BULK : KW_LANE_PUBKEY;
	job->key = key;
	job->user_data = request->user_data;
	job->user_output = u64_to_user_ptr(request->dst.addr);
	job->req.key = &key->key;
	job->req.params = request->params;
	job->req.verdicts = KW_USER_VERDICTS;
	job->req.opcode = request->opcode;
	job->req.flags = request->flags;
	job->req.options = KW_REQ_PREFER_CARD | KW_REQ_ACCEPTED;
	if (cipher)
		err = kw_prepare_bulk(job, cipher);
	else
		kw_prepare_pubkey(job, operation);
	err = err ?: kw_read_input(job, request);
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
		/* Either may be the secret: a cipher's two directions can be the same. */
		kw_free_bulk_data(job->input, req->src.length);
		kw_free_bulk_data(job->output, req->dst.length);
	} else {
		kw_wipe_words(job->tail, max(req->src.length, req->dst.length));
	}
	kw_user_key_put(job->key);
	kw_context_refund(job->context, job->claim.caller, req->src.length + req->dst.length);
	kvfree(job);
}
