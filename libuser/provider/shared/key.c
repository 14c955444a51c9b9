// SPDX-License-Identifier: BSD-2-Clause
#include "key.h"
#include "libuser/provider/watch.h"

struct key *key_wrap(struct provider *provider, enum key_kind kind, void *data)
{
	struct key *key = data ? OPENSSL_zalloc(sizeof(*key)) : NULL;

	if (!key) {
		provider->software->keymgmt[kind].destroy(data);
		return NULL;
	}
	key->references = 1;
	key->provider = provider;
	key->kind = kind;
	key->keymgmt = &provider->software->keymgmt[kind];
	key->software = data;
	return key;
}

struct key *key_new(struct provider *provider, enum key_kind kind)
{
	if (!watch_insist_on_default(provider))
		return NULL;
	return key_wrap(provider, kind,
			provider->software->keymgmt[kind].create(provider->software_ctx));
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

/* OpenSSL imports an X25519 key into ordinary memory, but copies one into the secure heap. */
static void move_to_secure_heap(struct key *key)
{
	void *copy = key->keymgmt->dup(key->software, OSSL_KEYMGMT_SELECT_ALL);

	if (!copy)
		return;
	key->keymgmt->destroy(key->software);
	key->software = copy;
}

int key_import(struct key *key, int selection, const OSSL_PARAM params[])
{
	if (key->blob)
		return provider_error(key->provider, REASON_SEALED_FOR_GOOD, NULL);
	close_handles(key);
	key->shape_state = SHAPE_UNKNOWN;
	if (!key->keymgmt->import_key(key->software, selection, params))
		return 0;
	if (key->kind == KIND_X25519 &&
	    key->keymgmt->has(key->software, OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		move_to_secure_heap(key);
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
