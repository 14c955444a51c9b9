// SPDX-License-Identifier: BSD-2-Clause
/* Finite-field DH: the check of a public value, new keys and agreement. */
#include <openssl/bn.h>
#include <string.h>

#include "families.h"
#include "libuser/base/fields.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"

static struct key_shape describe(struct key *key)
{
	struct key_shape shape = values_modulus_shape(key, kw_key_info(KW_KEY_DH),
						      OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS);
	uint8_t order[KEY_MAX_BYTES];
	char name[KEY_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_BN(OSSL_PKEY_PARAM_FFC_Q, order, shape.size),
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, sizeof(name)),
		OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, &shape.security_bits),
		OSSL_PARAM_END,
	};

	if (!shape.type || !values_get(key, params))
		return (struct key_shape){};
	shape.named = *name;
	shape.order_bits = number_bits(param_to_field(KW_FAMILY_DH, params));
	return shape;
}

/* Whether the default provider's check would raise the value to the power q. */
static bool check_is_costly(struct key *key, int depth)
{
	struct key_shape shape = values_shape(key);

	if (shape.named && (depth == OSSL_KEYMGMT_VALIDATE_QUICK_CHECK ||
			    named_dh_check_is_quick(key->provider->core.version)))
		return false;
	return shape.order_bits;
}

static enum outcome check_public(struct key *key, int *depth)
{
	struct keyway_request request = { .operation = KEYWAY_CHECK };
	uint8_t buffer[KEY_MAX_BYTES];
	struct keyway_field value;

	if (!check_is_costly(key, *depth))
		return OUTCOME_SOFTWARE;
	value = values_public(key, buffer);
	request.in = value.data;
	request.length = value.length;
	return value.length ? offload(key, PART_GROUP, &request) : OUTCOME_SOFTWARE;
}

/* The card cannot be told a length, so it computes only the public value. */
static enum outcome draw_of_length(struct key *key, int bits, uint8_t *values)
{
	size_t size = values_shape(key).size;
	struct keyway_request request = {
		.operation = KEYWAY_PUBLIC,
		.out = values + size,
		.room = size,
	};
	OSSL_PARAM params[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, values, size),
				OSSL_PARAM_END };
	BN_CTX *random = BN_CTX_new_ex(key->provider->libctx);
	BIGNUM *number = BN_secure_new();
	bool drawn = random && number &&
		     BN_priv_rand_ex(number, bits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY, 0,
				     random) &&
		     OSSL_PARAM_set_BN(params, number) &&
		     values_import(key, OSSL_KEYMGMT_SELECT_KEYPAIR, params) &&
		     BN_bn2binpad(number, values, size) > 0;

	BN_clear_free(number);
	BN_CTX_free(random);
	return drawn ? offload(key, PART_AGREEING, &request) : OUTCOME_FAILED;
}

/* The private value gets the length that OpenSSL would give it. */
static enum outcome draw(struct key *key, int asked, uint8_t *values)
{
	struct key_shape shape = values_shape(key);

	if (!shape.type || (shape.named && !asked))
		return offload_generate(key, values);
	if (shape.named && asked >= 2 * shape.security_bits && asked < shape.order_bits)
		return draw_of_length(key, asked, values);
	if (!shape.order_bits && asked < shape.bits - 1)
		return draw_of_length(key, asked ?: shape.bits - 2, values);
	return offload_lacking(key, PART_GROUP, "this group, or this length of private value");
}

static bool take_group(const struct key_order *order, struct key **key)
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, (char *)order->group,
						 0),
		OSSL_PARAM_END,
	};

	if (!order->model)
		return !*order->group ||
		       key_import(*key, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS, params);
	key_put(*key);
	*key = key_dup(order->model, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS);
	return *key;
}

static enum outcome generate(const struct key_order *order, struct key **key, uint8_t *values)
{
	int asked = order->private_bits > 0 ? order->private_bits : 0;
	enum outcome outcome = take_group(order, key) ? draw(*key, asked, values) : OUTCOME_FAILED;
	OSSL_PARAM params[4] = {};
	size_t size;

	if (outcome != OUTCOME_DONE)
		return outcome;
	size = values_shape(*key).size;
	params[0] = param_from_number(OSSL_PKEY_PARAM_PRIV_KEY, values, size);
	params[1] = param_from_number(OSSL_PKEY_PARAM_PUB_KEY, values + size, size);
	params[2] = OSSL_PARAM_construct_int(OSSL_PKEY_PARAM_DH_PRIV_LEN, &asked);
	return values_import(*key, OSSL_KEYMGMT_SELECT_KEYPAIR, params);
}

/* Touches every byte, wherever the zeros end. */
static size_t leading_zeros(const uint8_t *number, size_t length)
{
	volatile size_t count = 0, still_zero = 1;

	for (size_t i = 0; i < length; i++) {
		still_zero &= !number[i];
		count += still_zero;
	}
	return count;
}

static enum outcome derive(struct operation *operation, uint8_t *out, size_t *length, size_t room)
{
	struct key *key = operation->key;
	enum outcome outcome;
	size_t zeros;

	if (operation_has_kdf(operation))
		return offload_lacking(key, PART_AGREEING, "this key derivation function");
	if (room < values_shape(key).size)
		return OUTCOME_SOFTWARE;
	outcome = offload_agree(key, operation->peer, out, length, room);
	if (outcome != OUTCOME_DONE || operation->keep_zeros)
		return outcome;

	zeros = leading_zeros(out, *length);
	*length -= zeros;
	memmove(out, out + zeros, *length);
	memset(out + *length, 0, zeros);
	return OUTCOME_DONE;
}

#define MODULUS_AND_BASE (FIELD(KEYWAY_DH_P) | FIELD(KEYWAY_DH_G))

const struct algorithm dh_algorithm = {
	.kind = KIND_DH,
	.family = KW_FAMILY_DH,
	/* Agreement goes without q: OpenSSL asks for the subgroup check by itself, as the peer is set. */
	.fields = { [PART_GROUP] = MODULUS_AND_BASE | FIELD(KEYWAY_DH_Q),
		    [PART_AGREEING] = MODULUS_AND_BASE | FIELD(KEYWAY_DH_PRIVATE) },
	.describe = describe,
	.check_public = check_public,
	.generate = generate,
	.derive = derive,
};
