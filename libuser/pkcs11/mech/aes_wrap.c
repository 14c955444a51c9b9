// SPDX-License-Identifier: BSD-2-Clause
/* AES key wrap: RFC 3394, and RFC 5649 with its padding. */
#include <string.h>
#include <sys/param.h>

#include <openssl/modes.h>

#include "aes.h"

#define HALF	  ((size_t)BLOCK / 2)
#define MOST_TEXT 4096 /* every 8 bytes take six requests */

static bool pads(const struct operation *operation)
{
	return operation->mechanism->type == CKM_AES_KEY_WRAP_KWP;
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	size_t length = pads(operation) ? HALF / 2 : HALF;

	if (given->ulParameterLen && (given->ulParameterLen != length || !given->pParameter))
		return CKR_MECHANISM_PARAM_INVALID;
	operation->input.secret = true;
	return buffer_append(&operation->other_iv, given->pParameter, given->ulParameterLen) ?:
		       object_cipher(operation->key, KEYWAY_AES_ECB, &operation->cipher);
}

static bool takes(const struct operation *operation, size_t length, bool encrypt)
{
	if (pads(operation))
		return encrypt ? length : length >= 2 * HALF && length % HALF == 0;
	return length >= (encrypt ? 2 : 3) * HALF && length % HALF == 0;
}

static size_t transform(const struct operation *operation, struct lent_key *key,
			struct keyway_field in, uint8_t *out, bool encrypt)
{
	const uint8_t *iv = operation->other_iv.length ? operation->other_iv.data : NULL;

	if (encrypt)
		return (pads(operation) ? CRYPTO_128_wrap_pad : CRYPTO_128_wrap)(key, iv, out,
										 in.data, in.length,
										 lent_encrypt);
	return (pads(operation) ? CRYPTO_128_unwrap_pad : CRYPTO_128_unwrap)(key, iv, out, in.data,
									     in.length,
									     lent_decrypt);
}

static CK_RV wrap(struct operation *operation, const struct call *call, bool encrypt)
{
	struct lent_key key = { .ecb = operation->cipher };
	uint8_t result[MOST_TEXT + BLOCK];
	struct keyway_field in;
	size_t length;
	CK_RV rv;

	if (!operation_gather(operation, call, encrypt ? MOST_TEXT : MOST_TEXT + HALF, &in, &rv))
		return rv;
	if (!takes(operation, in.length, encrypt))
		return CKR_DATA_LEN_RANGE;
	if (!call->out) {
		*call->room = encrypt ? roundup(in.length, HALF) + HALF : in.length - HALF;
		return CKR_OK;
	}
	length = transform(operation, &key, in, result, encrypt);
	rv = card_error(key.error, CKR_DATA_INVALID) ?:
		     length			     ? CKR_OK :
						       CKR_ENCRYPTED_DATA_INVALID;
	if (!rv && output_fits(call->out, call->room, length, &rv))
		memcpy(call->out, result, length);
	explicit_bzero(result, sizeof(result));
	return rv;
}

const struct aes_mode aes_wrap = { prepare, wrap };
