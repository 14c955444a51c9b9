// SPDX-License-Identifier: BSD-2-Clause
/* Signatures of whole messages: Ed25519 and ML-DSA. */
#include "libuser/ossl/prehash.h"
#include "operation.h"
#include "uapi/keyway_dev.h"

static CK_RV take_key(struct operation *operation)
{
	const struct kw_key_info *type = key_type_of(operation->key->list);

	if (!type)
		return CKR_KEY_SIZE_RANGE;
	operation->size = type->signature_bytes;
	return object_key(operation->key, &operation->card_key);
}

/* To the standard, any parameter asks for Ed25519ctx or ph. But some callers pass an empty one. */
static CK_RV prepare_eddsa(struct operation *operation, const CK_MECHANISM *mechanism)
{
	struct eddsa_params given = {};

	if ((mechanism->ulParameterLen && mechanism_parameter(mechanism, &given, sizeof(given))) ||
	    given.prehashed || given.context_length)
		return report(CKR_MECHANISM_PARAM_INVALID, "only pure Ed25519 is offered");
	operation->most_input = KW_DEV_MAX_PUBKEY_BYTES -
				kw_key_info(KW_KEY_ED25519)->signature_bytes;
	return take_key(operation);
}

/* The card gets the message's hash, so a message can have any length, and is never held whole. */
static CK_RV prepare_ml_dsa(struct operation *operation, const CK_MECHANISM *mechanism)
{
	uint8_t public_key[KW_MAX_PUBLIC_BYTES];
	struct sign_context given = {};
	ssize_t length;
	CK_RV rv;

	if ((mechanism->ulParameterLen && mechanism_parameter(mechanism, &given, sizeof(given))) ||
	    given.context_length > UINT8_MAX || (given.context_length && !given.context) ||
	    (given.hedge > CKH_HEDGE_REQUIRED && operation->purpose == PURPOSE_SIGN))
		return CKR_MECHANISM_PARAM_INVALID;
	rv = take_key(operation);
	if (rv)
		return rv;
	length = keyway_key_public(operation->card_key, public_key, sizeof(public_key));
	if (length < 0)
		return card_error(length, CKR_FUNCTION_FAILED);

	operation->padding.scheme = KEYWAY_PADDING_PREHASHED;
	operation->hash = EVP_MD_CTX_new();
	if (!operation->hash ||
	    !prehash_start(operation->hash, cpu_prehash(), BYTES(public_key, length),
			   BYTES(given.context, given.context_length)))
		return CKR_HOST_MEMORY;
	return CKR_OK;
}

#define SIGNER(type, generation, signature, start)                                            \
	{                                                                                     \
		.key_type = (type),                                                           \
		.mechanisms = (const struct mechanism[]){ { generation,                       \
							    .flags = CKF_GENERATE_KEY_PAIR }, \
							  { signature, .flags = SIGNS } },    \
		.count = 2, .prepare = (start), .sign = operation_sign,                       \
		.verify = operation_verify, .choose_pair = pair_choose,                       \
		.generate_pair = pair_generate,                                               \
	}

const struct family edwards_family = SIGNER(CKK_EC_EDWARDS, CKM_EC_EDWARDS_KEY_PAIR_GEN, CKM_EDDSA,
					    prepare_eddsa);
const struct family ml_dsa_family = SIGNER(CKK_ML_DSA, CKM_ML_DSA_KEY_PAIR_GEN, CKM_ML_DSA,
					   prepare_ml_dsa);
