// SPDX-License-Identifier: BSD-2-Clause
/* Secrets of no particular algorithm, and HMAC, which the CPU does with them. */
#include <string.h>

#include <openssl/core_names.h>

#include "libuser/ossl/hash.h"
#include "operation.h"

static const struct mechanism mechanisms[] = {
	{ CKM_GENERIC_SECRET_KEY_GEN, .flags = CKF_GENERATE },
	{ CKM_SHA_1_HMAC, SIGNS, .mac = KEYWAY_HASH_SHA1, .also_takes = CKK_SHA_1_HMAC },
	{ CKM_SHA224_HMAC, SIGNS, .mac = KEYWAY_HASH_SHA224, .also_takes = CKK_SHA224_HMAC },
	{ CKM_SHA256_HMAC, SIGNS, .mac = KEYWAY_HASH_SHA256, .also_takes = CKK_SHA256_HMAC },
	{ CKM_SHA384_HMAC, SIGNS, .mac = KEYWAY_HASH_SHA384, .also_takes = CKK_SHA384_HMAC },
	{ CKM_SHA512_HMAC, SIGNS, .mac = KEYWAY_HASH_SHA512, .also_takes = CKK_SHA512_HMAC },
};

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	struct keyway_field key = attribute_bytes(operation->key->list, CKA_VALUE);
	enum keyway_hash hash = operation->mechanism->mac;
	const OSSL_PARAM parameters[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)hash_name(hash), 0),
		OSSL_PARAM_construct_end(),
	};

	operation->size = hash_bytes(hash);
	operation->mac = EVP_MAC_CTX_new(cpu_hmac());
	if (!operation->mac || !EVP_MAC_init(operation->mac, key.data, key.length, parameters))
		return CKR_HOST_MEMORY;
	return mechanism_parameter(given, NULL, 0);
}

static CK_RV sign(struct operation *operation, struct keyway_field mac, uint8_t *signature)
{
	memcpy(signature, mac.data, operation->size);
	return CKR_OK;
}

static CK_RV verify(struct operation *operation, struct keyway_field mac, const uint8_t *signature)
{
	return CRYPTO_memcmp(signature, mac.data, operation->size) ? CKR_SIGNATURE_INVALID : CKR_OK;
}

const struct family generic_family = {
	.key_type = CKK_GENERIC_SECRET,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.sign = sign,
	.verify = verify,
};
