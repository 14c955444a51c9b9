// SPDX-License-Identifier: BSD-2-Clause
/* The parameters of RSA and EC operations. */
#include "base/card.h"
#include "object/key_values.h"
#include "object/make_object.h"
#include "operation.h"

#define PKCS1_OVERHEAD 11
#define MAX_LABEL      4096

static enum keyway_hash mgf1_hash(CK_RSA_PKCS_MGF_TYPE type)
{
	static const enum keyway_hash hashes[] = {
		[CKG_MGF1_SHA1] = KEYWAY_HASH_SHA1,	[CKG_MGF1_SHA224] = KEYWAY_HASH_SHA224,
		[CKG_MGF1_SHA256] = KEYWAY_HASH_SHA256, [CKG_MGF1_SHA384] = KEYWAY_HASH_SHA384,
		[CKG_MGF1_SHA512] = KEYWAY_HASH_SHA512,
	};

	return type < ARRAY_SIZE(hashes) ? hashes[type] : KEYWAY_HASH_NONE;
}

static size_t hash_size(const struct keyway_padding *padding)
{
	return EVP_MD_get_size(software_hash(padding->hash));
}

static CK_RV prepare_pss(struct operation *operation, const CK_MECHANISM *mechanism)
{
	size_t encoded_size = (modulus_bits(operation->key->list) + 6) / 8;
	struct keyway_padding *padding = &operation->padding;
	enum keyway_hash implied = operation->mechanism->hash;
	CK_RSA_PKCS_PSS_PARAMS given;
	CK_RV rv = mechanism_parameter(mechanism, &given, sizeof(given));

	if (rv)
		return rv;
	padding->hash = mechanism_hash(given.hashAlg);
	padding->mgf1_hash = mgf1_hash(given.mgf);
	padding->salt_length = given.sLen;
	if (!padding->hash || !padding->mgf1_hash || (implied && implied != padding->hash) ||
	    given.sLen > encoded_size || given.sLen + hash_size(padding) + 2 > encoded_size)
		return CKR_MECHANISM_PARAM_INVALID;
	return CKR_OK;
}

static size_t overhead(const struct keyway_padding *padding)
{
	if (padding->scheme == KEYWAY_PADDING_OAEP)
		return 2 * hash_size(padding) + 2;
	return padding->scheme == KEYWAY_PADDING_PKCS1 ? PKCS1_OVERHEAD : 0;
}

static CK_RV prepare_oaep(struct operation *operation, const CK_MECHANISM *mechanism)
{
	struct keyway_padding *padding = &operation->padding;
	CK_RSA_PKCS_OAEP_PARAMS given;
	CK_RV rv = mechanism_parameter(mechanism, &given, sizeof(given));

	if (rv)
		return rv;
	padding->hash = mechanism_hash(given.hashAlg);
	padding->mgf1_hash = mgf1_hash(given.mgf);
	if (!padding->hash || !padding->mgf1_hash)
		return CKR_MECHANISM_PARAM_INVALID;
	/* Some callers with no label leave the source 0. */
	if (given.source != CKZ_DATA_SPECIFIED && (given.source || given.ulSourceDataLen))
		return CKR_MECHANISM_PARAM_INVALID;
	if (given.ulSourceDataLen > MAX_LABEL || (given.ulSourceDataLen && !given.pSourceData))
		return CKR_MECHANISM_PARAM_INVALID;
	if (overhead(padding) > operation->size)
		return CKR_KEY_SIZE_RANGE;
	rv = buffer_append(&operation->extra, given.pSourceData, given.ulSourceDataLen);
	padding->label = buffer_contents(&operation->extra);
	return rv;
}

static CK_RV prepare_rsa(struct operation *operation, const CK_MECHANISM *mechanism)
{
	const unsigned int both = KEYWAY_USE_SIGN | KEYWAY_USE_DECRYPT;
	size_t bits = modulus_bits(operation->key->list);

	if (bits < KW_RSA_MIN_BITS || bits > KW_RSA_MAX_BITS)
		return CKR_KEY_SIZE_RANGE;
	operation->size = (bits + 7) / 8;
	operation->padding.scheme = operation->mechanism->scheme;
	operation->padding.hash = operation->mechanism->hash;
	if (operation->padding.scheme == KEYWAY_PADDING_PSS)
		return prepare_pss(operation, mechanism);
	if (operation->padding.scheme == KEYWAY_PADDING_OAEP)
		return prepare_oaep(operation, mechanism);
	/* As for one that CKA_ALLOWED_MECHANISMS leaves out, so that the caller tries another. */
	if (operation->padding.scheme == KEYWAY_PADDING_NONE &&
	    (uses_allowed(operation->key->list) & both) != both)
		return CKR_MECHANISM_INVALID;
	return mechanism_parameter(mechanism, NULL, 0);
}

static CK_RV prepare_ec(struct operation *operation, const CK_MECHANISM *mechanism)
{
	const struct curve *curve = curve_of(operation->key->list);
	CK_ECDH1_DERIVE_PARAMS given;
	struct keyway_field peer;
	CK_RV rv;

	if (!curve)
		return CKR_KEY_SIZE_RANGE;
	operation->size = curve->size;
	if (mechanism->mechanism != CKM_ECDH1_DERIVE)
		return mechanism_parameter(mechanism, NULL, 0);

	rv = mechanism_parameter(mechanism, &given, sizeof(given));
	if (rv || given.kdf != CKD_NULL || given.ulSharedDataLen || !given.pPublicData)
		return CKR_MECHANISM_PARAM_INVALID;
	peer = point_unwrap(curve,
			    (struct keyway_field){ given.pPublicData, given.ulPublicDataLen });
	if (!peer.length)
		return CKR_MECHANISM_PARAM_INVALID;
	return buffer_append(&operation->input, peer.data, peer.length);
}

CK_RV pubkey_prepare(struct operation *operation, const CK_MECHANISM *mechanism)
{
	bool rsa = operation->key->shape & SHAPE_RSA;
	CK_RV rv = rsa ? prepare_rsa(operation, mechanism) : prepare_ec(operation, mechanism);

	return rv ?: card_key(operation->key, &operation->card_key);
}

size_t rsa_max_input(const struct operation *operation)
{
	return operation->size - overhead(&operation->padding);
}
