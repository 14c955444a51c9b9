// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/core_object.h>

#include "key.h"

struct key *key_wrap(struct provider *provider, const struct algorithm *algorithm, void *data)
{
	struct key *key = data ? OPENSSL_zalloc(sizeof(*key)) : NULL;

	if (!key) {
		provider->software->keymgmt[algorithm->kind].destroy(data);
		return NULL;
	}
	key->references = 1;
	key->provider = provider;
	key->algorithm = algorithm;
	key->keymgmt = &provider->software->keymgmt[algorithm->kind];
	key->software = data;
	return key;
}

struct key *key_new(struct provider *provider, const struct algorithm *algorithm)
{
	if (!provider_insist_on_default(provider))
		return NULL;
	return key_wrap(provider, algorithm,
			provider->software->keymgmt[algorithm->kind].create(
				provider->software_ctx));
}

void key_note_shape(struct key *key, struct key_shape shape)
{
	enum shape_state unknown = SHAPE_UNKNOWN;

	if (!atomic_compare_exchange_strong(&key->shape_state, &unknown, SHAPE_WRITING))
		return;
	key->shape = shape;
	key->shape_state = SHAPE_KNOWN;
}

struct key *key_dup(const struct key *key, int selection)
{
	struct key *copy;

	copy = key_wrap(key->provider, key->algorithm, key->keymgmt->dup(key->software, selection));
	if (!copy)
		return NULL;
	if (key->shape_state == SHAPE_KNOWN && !key_is_rsa(key) &&
	    (selection & OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS))
		key_note_shape(copy, key->shape);
	if (!key->blob || !(selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		return copy;

	copy->blob = OPENSSL_memdup(key->blob, key->blob_length);
	copy->blob_length = key->blob_length;
	if (copy->blob)
		return copy;
	key_put(copy);
	return NULL;
}

static void close_handles(struct key *key)
{
	for (int part = 0; part < PARTS; part++)
		keyway_key_close(atomic_exchange(&key->handles[part], NULL));
	key->refused = false;
}

void key_put(struct key *key)
{
	if (!key || --key->references)
		return;
	close_handles(key);
	key->keymgmt->destroy(key->software);
	OPENSSL_free(key->blob);
	OPENSSL_free(key);
}

void key_hold(struct key **holder, struct key *key)
{
	if (key)
		key->references++;
	key_put(*holder);
	*holder = key;
}

int key_import(struct key *key, int selection, const OSSL_PARAM params[])
{
	if (key->blob)
		return provider_error(key->provider, REASON_SEALED_FOR_GOOD, NULL);
	close_handles(key);
	key->shape_state = SHAPE_UNKNOWN;
	if (!key->keymgmt->import_key(key->software, selection, params))
		return 0;
	if (key->algorithm->after_import)
		key->algorithm->after_import(key);
	return 1;
}

int key_set_params(struct key *key, const OSSL_PARAM params[])
{
	/* The other parameters only say how to write the key. */
	if (OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY)) {
		if (key->blob)
			return provider_error(key->provider, REASON_SEALED_FOR_GOOD, NULL);
		close_handles(key);
	}
	return !key->keymgmt->set_params || key->keymgmt->set_params(key->software, params);
}

int key_offer(struct key *key, const char *type_name, OSSL_CALLBACK *callback, void *argument)
{
	int type = OSSL_OBJECT_PKEY;
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
		OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char *)type_name, 0),
		OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof(struct key *)),
		OSSL_PARAM_END,
	};

	return callback(params, argument);
}
