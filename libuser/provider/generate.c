// SPDX-License-Identifier: BSD-2-Clause
/*
 * The card draws a key's values, and the default provider's key then holds them. So the key
 * works on the CPU too, whatever becomes of the card.
 */
#include <openssl/bn.h>
#include <string.h>

#include "shared/card.h"
#include "generate.h"
#include "libuser/base/secret_memory.h"
#include "shared/offload.h"
#include "shared/values.h"
#include "watch.h"

struct generation {
	struct provider *provider;
	enum key_kind kind;
	const struct software_keymgmt *keymgmt;
	int selection;
	void *software;
	struct key *model; /* its group overrides the named one */
	/* The default provider does not give these back. */
	char group[KEY_NAME_MAX], encoding[KEY_NAME_MAX];
	int private_bits;
	bool other_params;
};

static bool get_name(const OSSL_PARAM *param, char *name)
{
	return OSSL_PARAM_get_utf8_string(param, &name, KEY_NAME_MAX);
}

/* Fails for one that the card's way would not honour. */
static bool note_param(struct generation *generation, const OSSL_PARAM *param)
{
	if (!strcmp(param->key, OSSL_PKEY_PARAM_GROUP_NAME))
		return get_name(param, generation->group);
	if (!strcmp(param->key, OSSL_PKEY_PARAM_EC_ENCODING))
		return get_name(param, generation->encoding);
	if (!strcmp(param->key, OSSL_PKEY_PARAM_DH_PRIV_LEN))
		return OSSL_PARAM_get_int(param, &generation->private_bits);
	/* The point format shows only where a curve is spelt out. */
	return !strcmp(param->key, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT) ||
	       !strcmp(param->key, OSSL_PKEY_PARAM_PROPERTIES) ||
	       !strcmp(param->key, OSSL_PKEY_PARAM_FFC_TYPE);
}

static void note_params(struct generation *generation, const OSSL_PARAM params[])
{
	for (const OSSL_PARAM *param = params; param && param->key; param++)
		generation->other_params |= !note_param(generation, param);
}

struct generation *generation_new(struct provider *provider, enum key_kind kind, int selection,
				  const OSSL_PARAM params[])
{
	struct generation *generation;

	if (!watch_insist_on_default(provider))
		return NULL;
	generation = OPENSSL_zalloc(sizeof(*generation));
	if (!generation)
		return NULL;
	generation->provider = provider;
	generation->kind = kind;
	generation->selection = selection;
	generation->keymgmt = &provider->software->keymgmt[kind];
	generation->software = generation->keymgmt->gen_init(provider->software_ctx, selection,
							     params);
	if (!generation->software) {
		OPENSSL_free(generation);
		return NULL;
	}
	note_params(generation, params);
	return generation;
}

void generation_free(void *context)
{
	struct generation *generation = context;

	if (!generation)
		return;
	generation->keymgmt->gen_cleanup(generation->software);
	key_put(generation->model);
	OPENSSL_free(generation);
}

const OSSL_PARAM *generation_settable(const struct generation *generation,
				      const struct provider *provider, enum key_kind kind)
{
	return provider->software->keymgmt[kind].gen_settable_params(
		generation ? generation->software : NULL, provider->software_ctx);
}

int generation_set_params(void *context, const OSSL_PARAM params[])
{
	struct generation *generation = context;

	if (!generation->keymgmt->gen_set_params(generation->software, params))
		return 0;
	note_params(generation, params);
	return 1;
}

int generation_set_template(void *context, void *keydata)
{
	struct generation *generation = context;
	const struct software_keymgmt *keymgmt = generation->keymgmt;
	struct key *model = keydata;

	if (keymgmt->gen_set_template &&
	    !keymgmt->gen_set_template(generation->software, model ? model->software : NULL))
		return 0;
	key_hold(&generation->model, model);
	return 1;
}

static enum outcome import(struct key *key, int selection, const OSSL_PARAM params[])
{
	struct key_shape shape = values_shape(key);

	if (!key_import(key, selection, params))
		return OUTCOME_FAILED;
	key_note_shape(key, shape);
	return OUTCOME_DONE;
}

/* values receives the private value and then the public one. */
static enum outcome draw(struct key *key, uint8_t *values)
{
	struct keyway_request request = {
		.operation = KEYWAY_GENERATE,
		.out = values,
		.room = 2 * KEY_MAX_BYTES,
	};

	return offload(key, PART_GROUP, &request);
}

static enum outcome generate_x25519(struct key *key, uint8_t *values)
{
	size_t size = values_shape(key).size;
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, values, size),
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, values + size, size),
		OSSL_PARAM_END,
	};
	enum outcome outcome = draw(key, values);

	if (outcome != OUTCOME_DONE)
		return outcome;
	/* OpenSSL stores its own keys clamped, as RFC 7748 uses them. */
	values[0] &= 0xf8;
	values[size - 1] = (values[size - 1] & 0x7f) | 0x40;
	return import(key, OSSL_KEYMGMT_SELECT_KEYPAIR, params);
}

static enum outcome generate_ec(struct generation *generation, struct key *key, uint8_t *values)
{
	struct key *model = generation->model;
	struct key_shape shape = model ? values_shape(model) : values_curve(generation->group);
	uint8_t point[POINT_MAX_BYTES];
	OSSL_PARAM params[4] = {};
	enum outcome outcome;

	key_note_shape(key, shape);
	outcome = draw(key, values);
	if (outcome != OUTCOME_DONE)
		return outcome;
	params[0] = values_number(OSSL_PKEY_PARAM_PRIV_KEY, values, shape.size);
	values_point(&params[1], shape.type, values + shape.size, point);
	return import(key, EVP_PKEY_KEYPAIR, params);
}

/* The card cannot be told a length, so it computes only the public value. */
static enum outcome draw_dh_of_length(struct key *key, int bits, uint8_t *values)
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
		     import(key, OSSL_KEYMGMT_SELECT_KEYPAIR, params) &&
		     BN_bn2binpad(number, values, size) > 0;

	BN_clear_free(number);
	BN_CTX_free(random);
	return drawn ? offload(key, PART_AGREEING, &request) : OUTCOME_FAILED;
}

/* The private value gets the length that OpenSSL would give it. */
static enum outcome draw_dh(struct key *key, int asked, uint8_t *values)
{
	struct key_shape shape = values_shape(key);

	if (!shape.type || (shape.named && !asked))
		return draw(key, values);
	if (shape.named && asked >= 2 * shape.security_bits && asked < shape.order_bits)
		return draw_dh_of_length(key, asked, values);
	if (!shape.order_bits && asked < shape.bits - 1)
		return draw_dh_of_length(key, asked ?: shape.bits - 2, values);
	return offload_lacking(key, PART_GROUP, "this group, or this length of private value");
}

static enum outcome generate_dh(struct generation *generation, struct key *key, uint8_t *values)
{
	int asked = generation->private_bits > 0 ? generation->private_bits : 0;
	OSSL_PARAM params[4] = {
		OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, generation->group, 0),
	};
	enum outcome outcome;
	size_t size;

	if (!generation->model && *generation->group &&
	    !key_import(key, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS, params))
		return OUTCOME_FAILED;
	outcome = draw_dh(key, asked, values);
	if (outcome != OUTCOME_DONE)
		return outcome;

	size = values_shape(key).size;
	params[0] = values_number(OSSL_PKEY_PARAM_PRIV_KEY, values, size);
	params[1] = values_number(OSSL_PKEY_PARAM_PUB_KEY, values + size, size);
	params[2] = OSSL_PARAM_construct_int(OSSL_PKEY_PARAM_DH_PRIV_LEN, &asked);
	return import(key, OSSL_KEYMGMT_SELECT_KEYPAIR, params);
}

static enum outcome generate_on_card(struct generation *generation, struct key **result)
{
	enum outcome outcome;
	uint8_t *values;
	struct key *key;

	if (generation->kind == KIND_DH && generation->model)
		key = key_dup(generation->model, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS);
	else
		key = key_new(generation->provider, generation->kind);
	if (!key)
		return OUTCOME_FAILED;

	values = secret_alloc(2 * KEY_MAX_BYTES);
	if (!values)
		outcome = offload_no_memory(key, PART_GROUP);
	else if (generation->other_params)
		outcome = offload_lacking(key, PART_GROUP, "these parameters");
	else if (key->kind == KIND_X25519)
		outcome = generate_x25519(key, values);
	else if (key->kind == KIND_EC)
		outcome = generate_ec(generation, key, values);
	else
		outcome = generate_dh(generation, key, values);
	secret_free(values, 2 * KEY_MAX_BYTES);

	if (outcome == OUTCOME_DONE)
		*result = key;
	else
		key_put(key);
	return outcome;
}

/* Whether the key's curve is to be written as its numbers, and not by name. */
static bool spells_out_curve(const struct generation *generation)
{
	const struct key *model = generation->model;
	char encoding[KEY_NAME_MAX] = OSSL_PKEY_EC_ENCODING_GROUP;
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_EC_ENCODING, encoding, sizeof(encoding)),
		OSSL_PARAM_END,
	};

	if (generation->kind != KIND_EC)
		return false;
	if (model && !model->keymgmt->get_params(model->software, params))
		return true;
	return OPENSSL_strcasecmp(*generation->encoding ? generation->encoding : encoding,
				  OSSL_PKEY_EC_ENCODING_GROUP) != 0;
}

void *generate(void *context, OSSL_CALLBACK *progress, void *argument)
{
	struct generation *generation = context;
	enum key_kind kind = generation->kind;
	struct key *key = NULL;

	if (generation->selection & OSSL_KEYMGMT_SELECT_KEYPAIR) {
		/*
		 * The card makes only sealed RSA keys, and importing its values would change how a curve
		 * is spelt out. So even offload = always has to allow these.
		 */
		if (kind == KIND_RSA || kind == KIND_RSA_PSS || spells_out_curve(generation))
			card_count_fallback(KEYWAY_FALLBACK_UNSUPPORTED);
		else if (generate_on_card(generation, &key) != OUTCOME_SOFTWARE)
			return key;
	}
	return key_wrap(generation->provider, kind,
			generation->keymgmt->gen(generation->software, progress, argument));
}
