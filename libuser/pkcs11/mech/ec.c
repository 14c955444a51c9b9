// SPDX-License-Identifier: BSD-2-Clause
/* ECDSA and ECDH, on each curve that has a row in the table of algorithms. */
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
	{ CKM_ECDH1_DERIVE, .flags = CKF_DERIVE | CURVES },
};

static CK_RV prepare_ecdh(struct operation *operation, const CK_MECHANISM *mechanism,
			  const struct kw_key_info *curve)
{
	CK_ECDH1_DERIVE_PARAMS given;
	struct keyway_field peer;

	if (mechanism_parameter(mechanism, &given, sizeof(given)) || given.kdf != CKD_NULL ||
	    given.ulSharedDataLen || !given.pPublicData)
		return CKR_MECHANISM_PARAM_INVALID;
	peer = point_unwrap(curve, BYTES(given.pPublicData, given.ulPublicDataLen));
	if (!peer.length)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->size = curve->secret_bytes;
	return buffer_append(&operation->input, peer.data, peer.length);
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

static CK_RV sign(struct operation *operation, struct keyway_field in, uint8_t *signature)
{
	return card_error(keyway_sign(operation->card_key, NULL, in.data, in.length, signature,
				      operation->size),
			  CKR_DATA_INVALID);
}

static CK_RV verify(struct operation *operation, struct keyway_field in, const uint8_t *signature)
{
	return card_error(keyway_verify(operation->card_key, NULL, in.data, in.length, signature,
					operation->size),
			  CKR_DATA_INVALID);
}

static CK_RV choose_pair(struct key_pair *pair, struct attributes template)
{
	const CK_ATTRIBUTE *curve = attribute_find(template, CKA_EC_PARAMS);

	if (!curve)
		return CKR_TEMPLATE_INCOMPLETE;
	draft_set(&pair->private, CKA_EC_PARAMS, curve->pValue, curve->ulValueLen);
	return pair->type ? CKR_OK : CKR_CURVE_NOT_SUPPORTED;
}

static CK_RV generate_pair(struct key_pair *pair)
{
	const struct kw_key_info *curve = pair->type;
	uint8_t *scalar = pair->plain.bytes;
	struct keyway_request request = {
		.operation = KEYWAY_GENERATE,
		.out = scalar,
		.room = sizeof(pair->plain.bytes),
	};
	ssize_t result = keyway_key_transient(card_context(), curve->type, NULL, 0, &request.key);

	if (!result) {
		result = keyway_run(&request);
		keyway_key_close(request.key);
	}
	pair->plain.field[KEYWAY_EC_PRIVATE] = BYTES(scalar, curve->private_bytes);
	pair->plain.field[KEYWAY_EC_POINT] = BYTES(scalar + curve->private_bytes,
						   curve->public_bytes);
	return card_error(result, CKR_FUNCTION_FAILED);
}

const struct family ec_family = {
	.key_type = CKK_EC,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.sign = sign,
	.verify = verify,
	.choose_pair = choose_pair,
	.generate_pair = generate_pair,
};
