// SPDX-License-Identifier: BSD-2-Clause
/* AES-CBC, with and without padding, and AES-GCM. */
#include <string.h>

#include <openssl/err.h>

#include "operation.h"
#include "uapi/keyway_dev.h"

/* The card takes a message whole: its associated data, text and tag. */
#define GCM_MAX_MESSAGE KW_DEV_MAX_BULK_BYTES

#define BLOCK KW_AES_BLOCK_BYTES

static const struct mechanism mechanisms[] = {
	{ CKM_AES_KEY_GEN, .flags = CKF_GENERATE },
	{ CKM_AES_CBC, .flags = ENCRYPTS },
	{ CKM_AES_CBC_PAD, .flags = ENCRYPTS },
	{ CKM_AES_GCM, .flags = ENCRYPTS },
};

static CK_RV prepare_gcm(struct operation *operation, const CK_MECHANISM *mechanism)
{
	CK_GCM_PARAMS given;
	CK_RV rv = mechanism_parameter(mechanism, &given, sizeof(given));
	size_t tag;

	if (rv)
		return rv;
	tag = given.ulTagBits / 8;
	if (given.ulTagBits % 8 || !kw_cipher_takes_tag(kw_cipher_info(KW_OP_AES_GCM), tag) ||
	    given.ulAADLen > GCM_MAX_MESSAGE - tag || (given.ulAADLen && !given.pAAD))
		return CKR_MECHANISM_PARAM_INVALID;
	if (!given.pIv || given.ulIvLen != KEYWAY_NONCE_SIZE)
		return report(CKR_MECHANISM_PARAM_INVALID, "GCM needs an IV of %d bytes",
			      KEYWAY_NONCE_SIZE);
	memcpy(operation->iv, given.pIv, KEYWAY_NONCE_SIZE);
	operation->tag_length = tag;
	return buffer_append(&operation->extra, given.pAAD, given.ulAADLen) ?:
		       object_gcm(operation->key, tag, &operation->gcm);
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *mechanism)
{
	if (mechanism->mechanism == CKM_AES_GCM)
		return prepare_gcm(operation, mechanism);
	return mechanism_parameter(mechanism, operation->iv, BLOCK) ?:
		       object_cbc(operation->key, &operation->cbc);
}

/* Nothing comes out before the last call, so no plaintext does before its tag is checked. */
static CK_RV gcm(struct operation *operation, const struct call *call, bool encrypt)
{
	size_t tag = operation->tag_length, limit = GCM_MAX_MESSAGE - operation->extra.length;
	struct keyway_field in;
	ssize_t length;
	CK_RV rv;

	if (!operation_gather(operation, call, encrypt ? limit - tag : limit, &in, &rv))
		return rv;
	if (!encrypt && in.length < tag)
		return CKR_DATA_LEN_RANGE;
	if (!output_fits(call->out, call->room, encrypt ? in.length + tag : in.length - tag, &rv))
		return rv;
	length = (encrypt ? keyway_aead_encrypt :
			    keyway_aead_decrypt)(operation->gcm, operation->iv,
						 operation->extra.data, operation->extra.length,
						 in.data, in.length, call->out, *call->room);
	return card_error(length, CKR_DATA_INVALID);
}

static CK_RV cbc_blocks(struct operation *operation, bool encrypt, const void *in, size_t length,
			void *out)
{
	if (!length)
		return CKR_OK;
	return card_error((encrypt ? keyway_cipher_encrypt : keyway_cipher_decrypt)(
				  operation->cbc, operation->iv, in, length, out),
			  CKR_DATA_INVALID);
}

/* The block with the padding is libcrypto's, to add or to check. @out has room for two. */
static CK_RV cbc_padded_block(struct operation *operation, bool encrypt, const uint8_t *iv,
			      struct keyway_field in, uint8_t *out, size_t *length)
{
	struct keyway_field key = attribute_bytes(operation->key->list, CKA_VALUE);
	EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
	CK_RV rv = CKR_HOST_MEMORY;
	int first = 0, last = 0;

	ERR_set_mark();
	if (cipher &&
	    EVP_CipherInit_ex2(cipher, cpu_cbc(key.length), key.data, iv, encrypt, NULL) &&
	    EVP_CipherUpdate(cipher, out, &first, in.data, in.length))
		rv = EVP_CipherFinal_ex(cipher, out + first, &last) ? CKR_OK :
								      CKR_ENCRYPTED_DATA_INVALID;
	ERR_pop_to_mark();
	EVP_CIPHER_CTX_free(cipher);
	*length = first + last;
	return rv;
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
	size_t bulk = in.length - in.length % BLOCK, length = 0;
	struct keyway_field rest = { (const uint8_t *)in.data + bulk, in.length - bulk };
	uint8_t last[2 * BLOCK];
	CK_RV rv;

	if (!output_fits(call->out, call->room, bulk + BLOCK, &rv))
		return rv;
	rv = cbc_blocks(operation, true, in.data, bulk, call->out) ?:
		     cbc_padded_block(operation, true, operation->iv, rest, last, &length);
	if (!rv)
		memcpy(call->out + bulk, last, length);
	return rv;
}

/* The last block goes first, since it tells how much room the rest needs. */
static CK_RV cbc_pad_decrypt(struct operation *operation, const struct call *call,
			     struct keyway_field in)
{
	size_t bulk = in.length - BLOCK, length;
	const uint8_t *block = (const uint8_t *)in.data + bulk;
	uint8_t last[2 * BLOCK];
	CK_RV rv;

	if (!call->out) {
		*call->room = in.length;
		return CKR_OK;
	}
	rv = cbc_padded_block(operation, false, bulk ? block - BLOCK : operation->iv,
			      BYTES(block, BLOCK), last, &length);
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

static CK_RV aes_encrypt(struct operation *operation, const struct call *call)
{
	return operation->gcm ? gcm(operation, call, true) : cbc(operation, call, true);
}

static CK_RV aes_decrypt(struct operation *operation, const struct call *call)
{
	return operation->gcm ? gcm(operation, call, false) : cbc(operation, call, false);
}

const struct family aes_family = {
	.key_type = CKK_AES,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.encrypt = aes_encrypt,
	.decrypt = aes_decrypt,
};
