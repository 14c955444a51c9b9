// SPDX-License-Identifier: BSD-2-Clause
/* AES-CBC, with and without PKCS #7's padding. */
#include <string.h>

#include "aes.h"

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	return mechanism_parameter(given, operation->iv, BLOCK) ?:
		       object_cipher(operation->key, KEYWAY_AES_CBC, &operation->cipher);
}

static CK_RV cbc_blocks(struct operation *operation, bool encrypt, const void *in, size_t length,
			void *out)
{
	if (!length)
		return CKR_OK;
	return card_error((encrypt ? keyway_cipher_encrypt : keyway_cipher_decrypt)(
				  operation->cipher, operation->iv, in, length, out),
			  CKR_DATA_INVALID);
}

static bool is_padded(const struct operation *operation)
{
	return operation->mechanism->type == CKM_AES_CBC_PAD;
}

static CK_RV cbc_part(struct operation *operation, const struct call *call, bool encrypt)
{
	struct buffer *waiting = &operation->input;
	size_t total = waiting->length + call->in.length, rest = total % BLOCK;
	const uint8_t *in = call->in.data;
	CK_RV rv;

	/* Any whole block could turn out to be the one with the padding. */
	if (total && !rest && !encrypt && is_padded(operation))
		rest = BLOCK;
	if (!output_fits(call->out, call->room, total - rest, &rv) || !total)
		return rv;
	if (!waiting->length)
		return buffer_append(waiting, in + total - rest, rest) ?:
			       cbc_blocks(operation, encrypt, in, total - rest, call->out);

	rv = buffer_append(waiting, in, call->in.length) ?:
		     cbc_blocks(operation, encrypt, waiting->data, total - rest, call->out);
	if (rv)
		return rv;
	memmove(waiting->data, waiting->data + total - rest, rest);
	waiting->length = rest;
	return CKR_OK;
}

static CK_RV cbc_pad_encrypt(struct operation *operation, const struct call *call,
			     struct keyway_field in)
{
	size_t rest = in.length % BLOCK, bulk = in.length - rest;
	uint8_t last[BLOCK];
	CK_RV rv;

	if (!output_fits(call->out, call->room, bulk + BLOCK, &rv))
		return rv;
	memset(mempcpy(last, (const uint8_t *)in.data + bulk, rest), BLOCK - rest, BLOCK - rest);
	rv = cbc_blocks(operation, true, in.data, bulk, call->out) ?:
		     cbc_blocks(operation, true, last, BLOCK, call->out + bulk);
	explicit_bzero(last, sizeof(last));
	return rv;
}

static bool is_well_padded(const uint8_t last[BLOCK])
{
	uint8_t count = last[BLOCK - 1], wanted[BLOCK];

	memset(wanted, count, BLOCK);
	return count && count <= BLOCK && !CRYPTO_memcmp(last + BLOCK - count, wanted, count);
}

/* The last block goes first, since it tells how much room the rest needs. */
static CK_RV cbc_pad_decrypt(struct operation *operation, const struct call *call,
			     struct keyway_field in)
{
	size_t bulk = in.length - BLOCK, length;
	const uint8_t *block = (const uint8_t *)in.data + bulk;
	uint8_t iv[BLOCK], last[BLOCK] = {};
	CK_RV rv;

	if (!call->out) {
		*call->room = in.length;
		return CKR_OK;
	}
	memcpy(iv, bulk ? block - BLOCK : operation->iv, BLOCK);
	rv = card_error(keyway_cipher_decrypt(operation->cipher, iv, block, BLOCK, last),
			CKR_DATA_INVALID);
	if (!rv && !is_well_padded(last))
		rv = CKR_ENCRYPTED_DATA_INVALID;
	length = BLOCK - last[BLOCK - 1];
	if (!rv && output_fits(call->out, call->room, bulk + length, &rv))
		rv = cbc_blocks(operation, false, in.data, bulk, call->out);
	if (!rv)
		memcpy(call->out + bulk, last, length);
	explicit_bzero(last, sizeof(last));
	return rv;
}

static CK_RV cbc(struct operation *operation, const struct call *call, bool encrypt)
{
	struct keyway_field in;
	CK_RV rv;

	if (call->in.length > SIZE_MAX / 4)
		return CKR_DATA_LEN_RANGE;
	if (call->step == STEP_PART)
		return cbc_part(operation, call, encrypt);
	if (!operation_gather(operation, call, SIZE_MAX, &in, &rv))
		return rv;
	if (is_padded(operation) && encrypt)
		return cbc_pad_encrypt(operation, call, in);
	if (in.length % BLOCK)
		return CKR_DATA_LEN_RANGE;
	if (is_padded(operation))
		return in.length ? cbc_pad_decrypt(operation, call, in) : CKR_DATA_LEN_RANGE;
	if (!output_fits(call->out, call->room, in.length, &rv))
		return rv;
	return cbc_blocks(operation, encrypt, in.data, in.length, call->out);
}

const struct aes_mode aes_cbc = { prepare, cbc };
