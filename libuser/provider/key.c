// SPDX-License-Identifier: BSD-2-Clause
#include "key.h"

struct key *key_wrap(struct provider *provider, enum key_kind kind, void *data)
{
	struct key *key = data ? OPENSSL_zalloc(sizeof(*key)) : NULL;

	if (!key) {
		software.keymgmt[kind].destroy(data);
		return NULL;
	}
	key->references = 1;
	key->provider = provider;
	key->kind = kind;
	key->keymgmt = &software.keymgmt[kind];
	key->software = data;
	return key;
}

struct key *key_new(struct provider *provider, enum key_kind kind)
{
	return key_wrap(provider, kind, software.keymgmt[kind].create(provider->software_ctx));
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

	copy = key_wrap(key->provider, key->kind, key->keymgmt->dup(key->software, selection));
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
	return key->keymgmt->import_key(key->software, selection, params);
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
