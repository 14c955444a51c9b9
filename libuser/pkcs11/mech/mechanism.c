// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "api/session.h"
#include "mechanism.h"
#include "object/key_values.h"
#include "object/make_object.h"

#define SIGNS	 (CKF_HW | CKF_SIGN | CKF_VERIFY)
#define ENCRYPTS (CKF_HW | CKF_ENCRYPT | CKF_DECRYPT)
#define WRAPS	 (ENCRYPTS | CKF_WRAP | CKF_UNWRAP)
#define CURVES	 (CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_UNCOMPRESS)

#define RSA(name, flags, hash, scheme)                                                  \
	{                                                                               \
		CKM_##name, flags, CKK_RSA, KEYWAY_HASH_##hash, KEYWAY_PADDING_##scheme \
	}
#define OTHER(name, flags, key, hash)                                           \
	{                                                                       \
		CKM_##name, flags, key, KEYWAY_HASH_##hash, KEYWAY_PADDING_NONE \
	}

static const struct mechanism mechanisms[] = {
	RSA(RSA_PKCS_KEY_PAIR_GEN, CKF_HW | CKF_GENERATE_KEY_PAIR, NONE, NONE),
	RSA(RSA_PKCS, SIGNS | WRAPS, NONE, PKCS1),
	RSA(RSA_X_509, SIGNS | ENCRYPTS, NONE, NONE),
	RSA(RSA_PKCS_OAEP, WRAPS, NONE, OAEP),
	RSA(RSA_PKCS_PSS, SIGNS, NONE, PSS),
	RSA(SHA1_RSA_PKCS, SIGNS, SHA1, PKCS1),
	RSA(SHA224_RSA_PKCS, SIGNS, SHA224, PKCS1),
	RSA(SHA256_RSA_PKCS, SIGNS, SHA256, PKCS1),
	RSA(SHA384_RSA_PKCS, SIGNS, SHA384, PKCS1),
	RSA(SHA512_RSA_PKCS, SIGNS, SHA512, PKCS1),
	RSA(SHA1_RSA_PKCS_PSS, SIGNS, SHA1, PSS),
	RSA(SHA224_RSA_PKCS_PSS, SIGNS, SHA224, PSS),
	RSA(SHA256_RSA_PKCS_PSS, SIGNS, SHA256, PSS),
	RSA(SHA384_RSA_PKCS_PSS, SIGNS, SHA384, PSS),
	RSA(SHA512_RSA_PKCS_PSS, SIGNS, SHA512, PSS),

	OTHER(EC_KEY_PAIR_GEN, CKF_HW | CKF_GENERATE_KEY_PAIR | CURVES, CKK_EC, NONE),
	OTHER(ECDSA, SIGNS | CURVES, CKK_EC, NONE),
	OTHER(ECDSA_SHA1, SIGNS | CURVES, CKK_EC, SHA1),
	OTHER(ECDSA_SHA224, SIGNS | CURVES, CKK_EC, SHA224),
	OTHER(ECDSA_SHA256, SIGNS | CURVES, CKK_EC, SHA256),
	OTHER(ECDSA_SHA384, SIGNS | CURVES, CKK_EC, SHA384),
	OTHER(ECDSA_SHA512, SIGNS | CURVES, CKK_EC, SHA512),
	OTHER(ECDH1_DERIVE, CKF_HW | CKF_DERIVE | CURVES, CKK_EC, NONE),

	OTHER(AES_KEY_GEN, CKF_GENERATE, CKK_AES, NONE),
	OTHER(AES_CBC, ENCRYPTS, CKK_AES, NONE),
	OTHER(AES_CBC_PAD, ENCRYPTS, CKK_AES, NONE),
	OTHER(AES_GCM, ENCRYPTS, CKK_AES, NONE),
	OTHER(GENERIC_SECRET_KEY_GEN, CKF_GENERATE, CKK_GENERIC_SECRET, NONE),

	OTHER(SHA_1, CKF_DIGEST, NO_KEY, SHA1),
	OTHER(SHA224, CKF_DIGEST, NO_KEY, SHA224),
	OTHER(SHA256, CKF_DIGEST, NO_KEY, SHA256),
	OTHER(SHA384, CKF_DIGEST, NO_KEY, SHA384),
	OTHER(SHA512, CKF_DIGEST, NO_KEY, SHA512),
};

static const struct mechanism *look_up(CK_MECHANISM_TYPE type)
{
	for (size_t i = 0; i < ARRAY_SIZE(mechanisms); i++)
		if (mechanisms[i].type == type)
			return &mechanisms[i];
	return NULL;
}

CK_RV mechanism_find(const CK_MECHANISM *given, CK_FLAGS purpose, const struct mechanism **found)
{
	if (!given)
		return CKR_ARGUMENTS_BAD;
	*found = look_up(given->mechanism);
	return *found && ((*found)->flags & purpose) ? CKR_OK : CKR_MECHANISM_INVALID;
}

CK_RV mechanism_parameter(const CK_MECHANISM *given, void *out, size_t size)
{
	if (given->ulParameterLen != size || (size && !given->pParameter))
		return CKR_MECHANISM_PARAM_INVALID;
	if (size)
		memcpy(out, given->pParameter, size);
	return CKR_OK;
}

enum keyway_hash mechanism_hash(CK_MECHANISM_TYPE type)
{
	const struct mechanism *mechanism = look_up(type);

	return mechanism && mechanism->flags == CKF_DIGEST ? mechanism->hash : KEYWAY_HASH_NONE;
}

CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_MECHANISM_TYPE *list, CK_ULONG *count)
{
	CK_RV rv = slot_check(slot);

	if (rv || !count)
		return rv ?: CKR_ARGUMENTS_BAD;
	if (output_fits(list, count, ARRAY_SIZE(mechanisms), &rv))
		for (size_t i = 0; i < ARRAY_SIZE(mechanisms); i++)
			list[i] = mechanisms[i].type;
	return rv;
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO *info)
{
	const struct mechanism *mechanism = look_up(type);
	CK_RV rv = slot_check(slot);

	if (rv || !info)
		return rv ?: CKR_ARGUMENTS_BAD;
	if (!mechanism)
		return CKR_MECHANISM_INVALID;
	/* The standard counts AES keys in bytes, and the others in bits. */
	switch (mechanism->key_type) {
	case CKK_RSA:
		*info = (CK_MECHANISM_INFO){ KW_RSA_MIN_BITS, KW_RSA_MAX_BITS, mechanism->flags };
		break;
	case CKK_EC:
		*info = (CK_MECHANISM_INFO){ 256, 521, mechanism->flags };
		break;
	case CKK_AES:
		*info = (CK_MECHANISM_INFO){ 16, 32, mechanism->flags };
		break;
	case CKK_GENERIC_SECRET:
		*info = (CK_MECHANISM_INFO){ 8, 8 * SECRET_MAX_SIZE, mechanism->flags };
		break;
	default:
		*info = (CK_MECHANISM_INFO){ 0, 0, mechanism->flags };
	}
	return CKR_OK;
}
