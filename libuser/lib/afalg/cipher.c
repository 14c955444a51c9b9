// SPDX-License-Identifier: BSD-2-Clause
/* Fits ciphers' and AEADs' messages to what a socket takes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "afalg.h"

#define MAX_PIECE ((size_t)128 * 1024) /* what the driver sends to the card at once */

static void add_to_counter(uint8_t *counter, size_t blocks)
{
	for (int i = KEYWAY_IV_SIZE - 1; i >= 0; i--) {
		blocks += counter[i];
		counter[i] = (uint8_t)blocks;
		blocks >>= 8;
	}
}

/* Runs one request, and moves iv on to the next. */
static int crypt_piece(const struct kw_bulk *bulk, struct kw_channel *channel, bool encrypt,
		       uint8_t *iv, const uint8_t *in, size_t length, uint8_t *out)
{
	struct iovec source[2] = { [1] = { (void *)in, length } };
	struct iovec destination[2] = { [1] = { out, length } };
	uint8_t last_input[KW_AES_BLOCK_BYTES];
	int err;

	/* Work in place is about to overwrite it. */
	if (bulk->info->opcode == KW_OP_AES_CBC && !encrypt)
		memcpy(last_input, in + length - KW_AES_BLOCK_BYTES, KW_AES_BLOCK_BYTES);

	err = kw_channel_run(bulk, channel, encrypt, iv, source, destination);
	if (err)
		return err;

	if (bulk->info->opcode == KW_OP_AES_CBC)
		memcpy(iv, encrypt ? out + length - KW_AES_BLOCK_BYTES : last_input,
		       KW_AES_BLOCK_BYTES);
	else if (bulk->info->opcode == KW_OP_AES_CTR)
		add_to_counter(iv, howmany(length, KW_AES_BLOCK_BYTES));
	return 0;
}

static int run_cipher(const struct keyway_request *request, struct kw_channel *channel)
{
	size_t length = request->length, piece = MIN(channel->limit, MAX_PIECE);
	const struct kw_bulk *bulk = &request->cipher->bulk;
	uint8_t iv[KEYWAY_IV_SIZE] = {};
	int err = 0;

	if (bulk->info->opcode == KW_OP_AES_XTS) {
		if (length > channel->limit)
			return -EMSGSIZE;
		piece = length;
	}
	if (bulk->info->iv_bytes)
		memcpy(iv, request->iv, sizeof(iv));
	for (size_t done = 0; done < length && !err; done += piece)
		err = crypt_piece(bulk, channel, request->operation == KEYWAY_ENCRYPT, iv,
				  (const uint8_t *)request->in + done, MIN(piece, length - done),
				  (uint8_t *)request->out + done);
	if (!err && kw_chains(bulk))
		memcpy(request->iv, iv, sizeof(iv));
	return err;
}

static int run_aead(const struct keyway_request *request, struct kw_channel *channel,
		    size_t result_length)
{
	size_t aad_length = request->extra.length;
	struct iovec in[2] = { { (void *)request->extra.data, aad_length },
			       { (void *)request->in, request->length } };
	struct iovec out[2] = { { NULL, aad_length }, { request->out, result_length } };
	int err;

	if (aad_length > channel->limit ||
	    MAX(request->length, result_length) > channel->limit - aad_length)
		return -EMSGSIZE;

	/* The kernel repeats the associated data in front of the result. */
	out[0].iov_base = malloc(aad_length + 1);
	if (!out[0].iov_base)
		return -ENOMEM;
	err = kw_channel_run(&request->aead->bulk, channel, request->operation == KEYWAY_ENCRYPT,
			     request->iv, in, out);
	free(out[0].iov_base);
	return err;
}

ssize_t kw_afalg_bulk_run(const struct keyway_request *request, size_t result_length)
{
	struct kw_bulk *bulk = kw_bulk_of(request);
	struct kw_channel *channel;
	int err = kw_channel_take(bulk, &channel);

	if (err)
		return err;
	if (request->aead)
		err = run_aead(request, channel, result_length);
	else
		err = run_cipher(request, channel);
	kw_channel_give_back(bulk, channel, err);
	return err ? err : (ssize_t)result_length;
}
