// SPDX-License-Identifier: BSD-2-Clause
/* AES-GCM. A card does all of it with an IV of 12 bytes, and otherwise only the AES. */
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include <openssl/modes.h>

#include "aes.h"
#include "uapi/keyway_dev.h"

/* The card takes a message whole: its associated data, text and tag. */
#define GCM_MAX_MESSAGE KW_DEV_MAX_BULK_BYTES

/* As the text of version 2.40 has them. Its header adds the IV's length in bits. */
struct five_fields {
	CK_BYTE *iv;
	CK_ULONG iv_length;
	CK_BYTE *aad;
	CK_ULONG aad_length, tag_bits;
};

static CK_RV read_parameter(const CK_MECHANISM *mechanism, struct five_fields *given)
{
	CK_GCM_PARAMS six;

	if (mechanism_parameter(mechanism, &six, sizeof(six)))
		return mechanism_parameter(mechanism, given, sizeof(*given));
	*given = (struct five_fields){ six.pIv, six.ulIvLen, six.pAAD, six.ulAADLen,
				       six.ulTagBits };
	return CKR_OK;
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *mechanism)
{
	struct five_fields given;
	CK_RV rv = read_parameter(mechanism, &given);
	size_t tag;

	if (rv)
		return rv;
	tag = given.tag_bits / 8;
	if (given.tag_bits % 8 || !kw_cipher_takes_tag(kw_cipher_info(KW_OP_AES_GCM), tag) ||
	    given.aad_length > GCM_MAX_MESSAGE - tag || (given.aad_length && !given.aad) ||
	    !given.iv || !given.iv_length || given.iv_length > GCM_MAX_MESSAGE)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->tag_length = tag;
	rv = buffer_append(&operation->extra, given.aad, given.aad_length);
	if (!rv && given.iv_length != KEYWAY_NONCE_SIZE)
		return buffer_append(&operation->other_iv, given.iv, given.iv_length) ?:
			       object_cipher(operation->key, KEYWAY_AES_ECB, &operation->cipher);
	if (rv)
		return rv;
	memcpy(operation->iv, given.iv, KEYWAY_NONCE_SIZE);
	return object_gcm(operation->key, tag, &operation->gcm);
}

/* GCM counts with only the last 32 bits, so the card gets the counters themselves to encrypt. */
static void lent_stream(const unsigned char *in, unsigned char *out, size_t blocks,
			const void *lent_key, const unsigned char first[BLOCK])
{
	struct lent_key *key = (struct lent_key *)lent_key;
	uint32_t stream[192][BLOCK / sizeof(uint32_t)]; /* as much as libcrypto asks for at once */

	for (size_t done = 0, count; done < blocks && !key->error; done += count) {
		count = MIN(blocks - done, KW_ROWS(stream));
		for (size_t i = 0; i < count; i++) {
			memcpy(stream[i], first, BLOCK);
			stream[i][3] = htobe32(be32toh(stream[i][3]) + done + i);
		}
		key->error = keyway_cipher_encrypt(key->ecb, NULL, stream, count * BLOCK, stream);
		for (size_t i = 0; i < count * BLOCK; i++)
			*out++ = *in++ ^ ((uint8_t *)stream)[i];
	}
	explicit_bzero(stream, sizeof(stream));
}

static CK_RV with_other_iv(struct operation *operation, const uint8_t *in, size_t length,
			   uint8_t *out, bool encrypt)
{
	struct lent_key key = { .ecb = operation->cipher };
	GCM128_CONTEXT *mode = CRYPTO_gcm128_new(&key, lent_encrypt);
	bool forged = false;

	if (!mode)
		return CKR_HOST_MEMORY;
	CRYPTO_gcm128_setiv(mode, operation->other_iv.data, operation->other_iv.length);
	CRYPTO_gcm128_aad(mode, operation->extra.data, operation->extra.length);
	if (encrypt) {
		CRYPTO_gcm128_encrypt_ctr32(mode, in, out, length, lent_stream);
		CRYPTO_gcm128_tag(mode, out + length, operation->tag_length);
	} else {
		CRYPTO_gcm128_decrypt_ctr32(mode, in, out, length, lent_stream);
		forged = CRYPTO_gcm128_finish(mode, in + length, operation->tag_length);
	}
	CRYPTO_gcm128_release(mode);
	if (key.error || forged)
		explicit_bzero(out, length + (encrypt ? operation->tag_length : 0));
	return card_error(key.error, CKR_DATA_INVALID) ?:
		       forged			       ? CKR_ENCRYPTED_DATA_INVALID :
							 CKR_OK;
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
	if (!operation->gcm)
		return with_other_iv(operation, in.data, encrypt ? in.length : in.length - tag,
				     call->out, encrypt);
	length = (encrypt ? keyway_aead_encrypt :
			    keyway_aead_decrypt)(operation->gcm, operation->iv,
						 operation->extra.data, operation->extra.length,
						 in.data, in.length, call->out, *call->room);
	return card_error(length, CKR_DATA_INVALID);
}

const struct aes_mode aes_gcm = { prepare, gcm };
