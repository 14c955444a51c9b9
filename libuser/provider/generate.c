// SPDX-License-Identifier: BSD-2-Clause
/*
 * The card draws a key's values, and the default provider's key then holds them. So the key
 * works on the CPU too, whatever becomes of the card.
 */
#include <string.h>

#include "generate.h"
#include "libuser/base/secret_memory.h"
#include "shared/card.h"
#include "shared/offload.h"

struct generation {
	struct provider *provider;
	const struct algorithm *algorithm;
	const struct software_keymgmt *keymgmt;
	int selection;
	void *software;
	struct key_order order;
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
		return get_name(param, generation->order.group);
	if (!strcmp(param->key, OSSL_PKEY_PARAM_EC_ENCODING))
		return get_name(param, generation->order.encoding);
	if (!strcmp(param->key, OSSL_PKEY_PARAM_DH_PRIV_LEN))
		return OSSL_PARAM_get_int(param, &generation->order.private_bits);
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

struct generation *generation_new(struct provider *provider, const struct algorithm *algorithm,
				  int selection, const OSSL_PARAM params[])
{
	struct generation *generation;

	if (!provider_insist_on_default(provider))
		return NULL;
	generation = OPENSSL_zalloc(sizeof(*generation));
	if (!generation)
		return NULL;
	generation->provider = provider;
	generation->algorithm = algorithm;
	generation->selection = selection;
	generation->keymgmt = &provider->software->keymgmt[algorithm->kind];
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
	key_put(generation->order.model);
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
	key_hold(&generation->order.model, model);
	return 1;
}

static enum outcome generate_on_card(struct generation *generation, struct key **result)
{
	struct key *key = key_new(generation->provider, generation->algorithm);
	enum outcome outcome;
	uint8_t *values;

	if (!key)
		return OUTCOME_FAILED;
	values = secret_alloc(2 * KEY_MAX_BYTES);
	if (!values)
		outcome = offload_no_memory(key, PART_GROUP);
	else if (generation->other_params)
		outcome = offload_lacking(key, PART_GROUP, "these parameters");
	else
		outcome = generation->algorithm->generate(&generation->order, &key, values);
	secret_free(values, 2 * KEY_MAX_BYTES);

	if (outcome == OUTCOME_DONE)
		*result = key;
	else
		key_put(key);
	return outcome;
}

void *generate(void *context, OSSL_CALLBACK *progress, void *argument)
{
	struct generation *generation = context;
	const struct algorithm *algorithm = generation->algorithm;
	struct key *key = NULL;

	if (generation->selection & OSSL_KEYMGMT_SELECT_KEYPAIR) {
		if (!algorithm->generate ||
		    (algorithm->order_needs_cpu && algorithm->order_needs_cpu(&generation->order)))
			card_count_fallback(KEYWAY_FALLBACK_UNSUPPORTED);
		else if (generate_on_card(generation, &key) != OUTCOME_SOFTWARE)
			return key;
	}
	return key_wrap(generation->provider, algorithm,
			generation->keymgmt->gen(generation->software, progress, argument));
}
