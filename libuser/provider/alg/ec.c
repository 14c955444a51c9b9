// SPDX-License-Identifier: BSD-2-Clause
/* The curves of KW_FAMILY_EC: ECDSA, ECDH and new keys. */
#include <openssl/kdf.h>

#include "families.h"
#include "libuser/base/secret_memory.h"
#include "libuser/ossl/curve.h"
#include "libuser/ossl/ecdsa.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"

static struct key_shape describe(struct key *key)
{
	char name[KEY_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, sizeof(name)),
		OSSL_PARAM_END,
	};

	return values_fixed_shape(values_get(key, params) ? curve_by_name(name) : NULL);
}

/*
 * With a cofactor of 1, the quick check that the point is on the curve is a full one. The card
 * repeats it when it agrees or verifies.
 */
static enum outcome check_public(struct key *key, int *depth)
{
	if (values_shape(key).type)
		*depth = OSSL_KEYMGMT_VALIDATE_QUICK_CHECK;
	return OUTCOME_SOFTWARE;
}

/* Whether the curve is to be written as its numbers, which importing the card's values would undo. */
static bool spells_out_curve(const struct key_order *order)
{
	const struct key *model = order->model;
	char encoding[KEY_NAME_MAX] = OSSL_PKEY_EC_ENCODING_GROUP;
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_EC_ENCODING, encoding, sizeof(encoding)),
		OSSL_PARAM_END,
	};

	if (model && !model->keymgmt->get_params(model->software, params))
		return true;
	return OPENSSL_strcasecmp(*order->encoding ? order->encoding : encoding,
				  OSSL_PKEY_EC_ENCODING_GROUP) != 0;
}

static enum outcome generate(const struct key_order *order, struct key **key, uint8_t *values)
{
	struct key_shape shape = order->model ? values_shape(order->model) :
						values_fixed_shape(curve_by_name(order->group));
	uint8_t point[POINT_MAX_BYTES];
	OSSL_PARAM params[4] = {};
	enum outcome outcome;

	key_note_shape(*key, shape);
	outcome = offload_generate(*key, values);
	if (outcome != OUTCOME_DONE)
		return outcome;
	params[0] = param_from_number(OSSL_PKEY_PARAM_PRIV_KEY, values, shape.size);
	params_from_point(&params[1], shape.type, values + shape.size, point);
	return values_import(*key, EVP_PKEY_KEYPAIR, params);
}

static const struct signature_plan *plan_of(struct operation *operation)
{
	struct signature_plan *plan = &operation->plan;
	unsigned int deterministic = 0;
	OSSL_PARAM params[] = {
		OSSL_PARAM_size_t(OSSL_SIGNATURE_PARAM_DIGEST_SIZE, &plan->digest_size),
		OSSL_PARAM_uint(OSSL_SIGNATURE_PARAM_NONCE_TYPE, &deterministic),
		OSSL_PARAM_END,
	};

	if (plan->known)
		return plan;
	*plan = (struct signature_plan){ .known = true };
	if (!operation_get_params(operation, params))
		plan->lacking = "these parameters";
	else if (deterministic)
		plan->lacking = "deterministic nonces";
	return plan;
}

/* The default provider refuses any other, before it looks at the key. */
static bool digest_fits(struct operation *operation, size_t length)
{
	size_t size = plan_of(operation)->digest_size;

	return !size || length == size;
}

static enum outcome sign(struct operation *operation, uint8_t *out, size_t *out_length, size_t room,
			 struct keyway_field digest)
{
	const struct kw_key_info *curve = values_shape(operation->key).type;
	uint8_t raw[ECDSA_RAW_MAX];
	struct keyway_request request = {
		.operation = KEYWAY_SIGN,
		.in = digest.data,
		.length = digest.length,
		.out = raw,
		.room = sizeof(raw),
	};
	enum outcome outcome;

	if ((curve && room < ecdsa_der_room(curve)) || !digest_fits(operation, digest.length))
		return OUTCOME_SOFTWARE;
	if (plan_of(operation)->lacking)
		return offload_lacking(operation->key, PART_PRIVATE, operation->plan.lacking);
	outcome = offload(operation->key, PART_PRIVATE, &request);
	if (outcome != OUTCOME_DONE)
		return outcome;
	*out_length = ecdsa_raw_to_der(curve, raw, out);
	return OUTCOME_DONE;
}

static enum outcome verify(struct operation *operation, struct keyway_field signature,
			   struct keyway_field digest)
{
	struct key_shape shape = values_shape(operation->key);
	uint8_t raw[ECDSA_RAW_MAX];
	struct keyway_request request = {
		.operation = KEYWAY_VERIFY,
		.extra = { raw, 2 * shape.size },
		.in = digest.data,
		.length = digest.length,
	};

	/* What cannot be a signature is not work for anyone: it only needs refusing. */
	if (!digest_fits(operation, digest.length) ||
	    (shape.type && !ecdsa_der_to_raw(shape.type, signature.data, signature.length, raw)))
		return OUTCOME_SOFTWARE;
	return offload(operation->key, PART_PUBLIC, &request);
}

/* What the program asked of ECDH's one KDF, which is X9.63's. */
struct kdf_settings {
	char digest[DIGEST_NAME_MAX];
	size_t length;
	void *info;
	size_t info_length;
};

static bool read_kdf_settings(struct operation *operation, struct kdf_settings *settings)
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_ptr(OSSL_EXCHANGE_PARAM_KDF_UKM, &settings->info, 0),
		OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_DIGEST, settings->digest,
				       sizeof(settings->digest)),
		OSSL_PARAM_size_t(OSSL_EXCHANGE_PARAM_KDF_OUTLEN, &settings->length),
		OSSL_PARAM_END,
	};

	if (!operation_get_params(operation, params))
		return false;
	settings->info_length = settings->info ? params[0].return_size : 0;
	return *settings->digest;
}

static bool run_kdf(const struct provider *provider, struct kdf_settings *settings, uint8_t *secret,
		    size_t length, uint8_t *out)
{
	EVP_KDF *kdf = EVP_KDF_fetch(provider->libctx, OSSL_KDF_NAME_X963KDF, NULL);
	EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);
	OSSL_PARAM params[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, settings->digest, 0),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, secret, length),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, settings->info, settings->info_length),
		OSSL_PARAM_END,
	};
	bool derived = context && EVP_KDF_derive(context, out, settings->length, params) > 0;

	EVP_KDF_CTX_free(context);
	EVP_KDF_free(kdf);
	return derived;
}

/* The card agrees on the secret, and the CPU hashes it. */
static enum outcome agree_with_kdf(struct operation *operation, uint8_t *out, size_t *length,
				   size_t room)
{
	struct kdf_settings settings = {};
	enum outcome outcome;
	uint8_t *secret;
	size_t size = 0;

	if (!read_kdf_settings(operation, &settings))
		return offload_lacking(operation->key, PART_AGREEING,
				       "this key derivation function");
	/* The default provider refuses that before it looks at the key. */
	if (settings.length > room)
		return OUTCOME_SOFTWARE;
	secret = secret_alloc(KW_MAX_CURVE_BYTES);
	if (!secret)
		return offload_no_memory(operation->key, PART_AGREEING);

	outcome = offload_agree(operation->key, operation->peer, secret, &size, KW_MAX_CURVE_BYTES);
	if (outcome == OUTCOME_DONE && !run_kdf(operation->provider, &settings, secret, size, out))
		outcome = OUTCOME_FAILED;
	if (outcome == OUTCOME_DONE)
		*length = settings.length;
	secret_free(secret, KW_MAX_CURVE_BYTES);
	return outcome;
}

/* Only ECDH cuts a secret to fit. */
static enum outcome derive(struct operation *operation, uint8_t *out, size_t *length, size_t room)
{
	if (operation_has_kdf(operation))
		return agree_with_kdf(operation, out, length, room);
	if (!room)
		return OUTCOME_SOFTWARE;
	return offload_agree(operation->key, operation->peer, out, length, room);
}

const struct algorithm ec_algorithm = {
	.kind = KIND_EC,
	.family = KW_FAMILY_EC,
	.fields = { [PART_PUBLIC] = FIELD(KEYWAY_EC_POINT),
		    [PART_PRIVATE] = FIELD(KEYWAY_EC_PRIVATE),
		    [PART_AGREEING] = FIELD(KEYWAY_EC_PRIVATE) },
	.describe = describe,
	.check_public = check_public,
	.order_needs_cpu = spells_out_curve,
	.generate = generate,
	.signature_name = "ECDSA",
	.exchange_name = "ECDH",
	.sign = sign,
	.verify = verify,
	.derive = derive,
};
