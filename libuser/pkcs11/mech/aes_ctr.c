// SPDX-License-Identifier: BSD-2-Clause
/* AES-CTR, which gives each byte back at once. */
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "aes.h"

/* The card counts with all 128 bits, so the caller's counter must never overflow. */
static uint64_t blocks_before_overflow(const CK_AES_CTR_PARAMS *given)
{
	uint64_t half[2], left;
	size_t bits = given->ulCounterBits;

	memcpy(half, given->cb, sizeof(half));
	if (bits > 64 && ~be64toh(half[0]) << (128 - bits))
		return UINT64_MAX;
	left = ~be64toh(half[1]) & (UINT64_MAX >> (64 - MIN(bits, 64)));
	return left + (left < UINT64_MAX);
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *mechanism)
{
	CK_AES_CTR_PARAMS given;

	if (mechanism_parameter(mechanism, &given, sizeof(given)) || !given.ulCounterBits ||
	    given.ulCounterBits > 8 * BLOCK)
		return CKR_MECHANISM_PARAM_INVALID;
	memcpy(operation->iv, given.cb, BLOCK);
	operation->counter_left = blocks_before_overflow(&given);
	return object_cipher(operation->key, KEYWAY_AES_CTR, &operation->cipher);
}

static void use_stream(struct operation *operation, const uint8_t *in, size_t length, uint8_t *out)
{
	for (size_t i = 0; i < length; i++)
		out[i] = in[i] ^ operation->stream[BLOCK - operation->stream_left--];
}

static CK_RV ctr(struct operation *operation, const struct call *call, bool encrypt)
{
	size_t length = call->in.length, head = MIN(length, operation->stream_left);
	size_t tail = (length - head) % BLOCK, whole = length - head - tail;
	const uint8_t *in = call->in.data;
	int err = 0;
	CK_RV rv;

	(void)encrypt;
	if (whole / BLOCK + !!tail > operation->counter_left)
		return CKR_DATA_LEN_RANGE;
	if (!output_fits(call->out, call->room, length, &rv) || !length)
		return rv;
	operation->counter_left -= whole / BLOCK + !!tail;
	use_stream(operation, in, head, call->out);
	if (whole)
		err = keyway_cipher_encrypt(operation->cipher, operation->iv, in + head, whole,
					    call->out + head);
	if (tail && !err) {
		memset(operation->stream, 0, BLOCK);
		operation->stream_left = BLOCK;
		err = keyway_cipher_encrypt(operation->cipher, operation->iv, operation->stream,
					    BLOCK, operation->stream);
	}
	if (!err)
		use_stream(operation, in + head + whole, tail, call->out + head + whole);
	return card_error(err, CKR_DATA_INVALID);
}

const struct aes_mode aes_ctr = { prepare, ctr };
