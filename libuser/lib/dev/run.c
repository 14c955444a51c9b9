// SPDX-License-Identifier: BSD-2-Clause
/* Requests that wait. */
#include <errno.h>
#include <string.h>

#include "dev.h"

/* Of a message that can be split. A hundred threads then stay within a context's bytes. */
#define PIECE ((size_t)256 * 1024)

/* Returns 0 if the refusal came of something stale, which has now been replaced. */
static int recover(struct kw_secret *secret, const struct kw_link *link, uint64_t handle,
		   int refusal)
{
	const struct kw_link *checked;
	int err = kw_link_get_checked(secret->keyway, secret->sealed, &checked);

	if (err || checked != link)
		return err;
	return refusal == -ENOENT && handle ? kw_dev_load(secret, handle) : refusal;
}

ssize_t kw_dev_call(struct kw_secret *secret, struct kw_dev_run *run)
{
	for (int attempt = 0; attempt < KW_MAX_ATTEMPTS; attempt++) {
		const struct kw_link *link;
		int err = kw_link_get(secret->keyway, secret->sealed, &link);

		if (err)
			return err;
		kw_dev_name_key(&run->request, secret);
		/* Some other driver might return 0, and that must not pass for a good signature. */
		run->result = (struct kw_dev_result){ .error = -EBADF };
		err = kw_descriptor_call(&link->descriptor, KW_IOC_RUN, run);
		if (!err && run->result.error != -EBADF)
			return run->result.error ? run->result.error : (ssize_t)run->result.length;

		err = recover(secret, link, run->request.handle, err < 0 ? err : -EBADF);
		if (err)
			return err;
	}
	return -EBADF;
}

static ssize_t run_once(struct keyway_request *request, size_t room)
{
	struct kw_dev_run run;
	ssize_t result;

	kw_dev_translate(&run.request, request, room);
	result = kw_dev_call(kw_secret_of(request), &run);
	if (result < 0)
		return result;
	request->latency_us += run.result.latency_us;
	if (request->cipher && kw_chains(&request->cipher->bulk))
		memcpy(request->iv, run.result.next_iv, KEYWAY_IV_SIZE);
	return result;
}

static ssize_t run_in_pieces(struct keyway_request *request)
{
	bool chains = kw_chains(&request->cipher->bulk);
	struct keyway_request piece = *request;
	uint8_t iv[KEYWAY_IV_SIZE];

	/* The caller's changes only if all goes well. */
	if (chains)
		piece.iv = memcpy(iv, request->iv, sizeof(iv));
	for (size_t done = 0; done < request->length; done += PIECE) {
		ssize_t result;

		piece.in = (const uint8_t *)request->in + done;
		piece.out = (uint8_t *)request->out + done;
		piece.length = MIN(PIECE, request->length - done);
		result = run_once(&piece, piece.length);
		if (result < 0)
			return result;
	}
	if (chains)
		memcpy(request->iv, iv, sizeof(iv));
	request->latency_us = piece.latency_us;
	return (ssize_t)request->length;
}

ssize_t kw_dev_run(struct keyway_request *request, size_t room)
{
	if (request->cipher && request->length > PIECE &&
	    request->cipher->bulk.info->opcode != KW_OP_AES_XTS)
		return run_in_pieces(request);
	return run_once(request, room);
}
