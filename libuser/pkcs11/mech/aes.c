// SPDX-License-Identifier: BSD-2-Clause
/* The AES family, up to where its modes part. */
#include "aes.h"

static const struct mechanism mechanisms[] = {
	{ CKM_AES_KEY_GEN, .flags = CKF_GENERATE }, { CKM_AES_CBC, .flags = ENCRYPTS },
	{ CKM_AES_CBC_PAD, .flags = ENCRYPTS },	    { CKM_AES_CTR, .flags = ENCRYPTS },
	{ CKM_AES_GCM, .flags = ENCRYPTS },	    { CKM_AES_KEY_WRAP, .flags = WRAPS },
	{ CKM_AES_KEY_WRAP_KWP, .flags = WRAPS },
};

static const struct aes_mode *mode_of(const struct operation *operation)
{
	switch (operation->mechanism->type) {
	case CKM_AES_CBC:
	case CKM_AES_CBC_PAD:
		return &aes_cbc;
	case CKM_AES_CTR:
		return &aes_ctr;
	case CKM_AES_GCM:
		return &aes_gcm;
	default:
		return &aes_wrap;
	}
}

void lent_encrypt(const unsigned char in[BLOCK], unsigned char out[BLOCK], const void *lent_key)
{
	struct lent_key *key = (struct lent_key *)lent_key;

	key->error = key->error ?: keyway_cipher_encrypt(key->ecb, NULL, in, BLOCK, out);
}

void lent_decrypt(const unsigned char in[BLOCK], unsigned char out[BLOCK], const void *lent_key)
{
	struct lent_key *key = (struct lent_key *)lent_key;

	key->error = key->error ?: keyway_cipher_decrypt(key->ecb, NULL, in, BLOCK, out);
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	return mode_of(operation)->prepare(operation, given);
}

static CK_RV aes_encrypt(struct operation *operation, const struct call *call)
{
	return mode_of(operation)->run(operation, call, true);
}

static CK_RV aes_decrypt(struct operation *operation, const struct call *call)
{
	return mode_of(operation)->run(operation, call, false);
}

const struct family aes_family = {
	.key_type = CKK_AES,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.encrypt = aes_encrypt,
	.decrypt = aes_decrypt,
};
