// SPDX-License-Identifier: BSD-2-Clause
/* ECDSA and ECDH, on each curve that has a row in the table of algorithms, and X25519. */
#include "operation.h"

/* Far more than any digest. ECDSA uses only as many bits as the curve has. */
#define ECDSA_MAX_INPUT 1024

#define CURVES (CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_UNCOMPRESS)

static const struct mechanism mechanisms[] = {
	{ CKM_EC_KEY_PAIR_GEN, .flags = CKF_GENERATE_KEY_PAIR | CURVES },
	{ CKM_ECDSA, .flags = SIGNS | CURVES },
	{ CKM_ECDSA_SHA1, SIGNS | CURVES, .hash = KEYWAY_HASH_SHA1 },
	{ CKM_ECDSA_SHA224, SIGNS | CURVES, .hash = KEYWAY_HASH_SHA224 },
	{ CKM_ECDSA_SHA256, SIGNS | CURVES, .hash = KEYWAY_HASH_SHA256 },
	{ CKM_ECDSA_SHA384, SIGNS | CURVES, .hash = KEYWAY_HASH_SHA384 },
	{ CKM_ECDSA_SHA512, SIGNS | CURVES, .hash = KEYWAY_HASH_SHA512 },
	{ CKM_ECDH1_DERIVE, .flags = CKF_DERIVE | CURVES, .also_takes = CKK_EC_MONTGOMERY },
};

static CK_RV prepare_ecdh(struct operation *operation, const CK_MECHANISM *mechanism,
			  const struct kw_key_info *curve)
{
	static const enum keyway_hash kdfs[] = {
		[CKD_SHA1_KDF] = KEYWAY_HASH_SHA1,     [CKD_SHA224_KDF] = KEYWAY_HASH_SHA224,
		[CKD_SHA256_KDF] = KEYWAY_HASH_SHA256, [CKD_SHA384_KDF] = KEYWAY_HASH_SHA384,
		[CKD_SHA512_KDF] = KEYWAY_HASH_SHA512,
	};
	CK_ECDH1_DERIVE_PARAMS given;
	struct keyway_field peer;

	if (mechanism_parameter(mechanism, &given, sizeof(given)) || given.kdf >= KW_ROWS(kdfs) ||
	    !given.pPublicData)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->kdf = kdfs[given.kdf];
	if ((!operation->kdf && (given.kdf != CKD_NULL || given.ulSharedDataLen)) ||
	    (given.ulSharedDataLen && !given.pSharedData) ||
	    given.ulSharedDataLen > MAX_VALUE_LENGTH)
		return CKR_MECHANISM_PARAM_INVALID;
	peer = point_unwrap(curve, BYTES(given.pPublicData, given.ulPublicDataLen));
	if (!peer.length)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->size = curve->secret_bytes;
	return buffer_append(&operation->input, peer.data, peer.length) ?:
		       buffer_append(&operation->extra, given.pSharedData, given.ulSharedDataLen);
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	const struct kw_key_info *curve = key_type_of(operation->key->list);
	CK_RV rv;

	if (!curve)
		return CKR_KEY_SIZE_RANGE;
	if (operation->purpose == PURPOSE_DERIVE) {
		rv = prepare_ecdh(operation, given, curve);
	} else {
		operation->size = curve->signature_bytes;
		operation->least_input = 1;
		operation->most_input = ECDSA_MAX_INPUT;
		rv = mechanism_parameter(given, NULL, 0);
	}
	return rv ?: object_key(operation->key, &operation->card_key);
}

const struct family ec_family = {
	.key_type = CKK_EC,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.sign = operation_sign,
	.verify = operation_verify,
	.choose_pair = pair_choose,
	.generate_pair = pair_generate,
};

const struct family montgomery_family = {
	.key_type = CKK_EC_MONTGOMERY,
	.mechanisms = &(const struct mechanism){ CKM_EC_MONTGOMERY_KEY_PAIR_GEN,
						 .flags = CKF_GENERATE_KEY_PAIR },
	.count = 1,
	.choose_pair = pair_choose,
	.generate_pair = pair_generate,
};
