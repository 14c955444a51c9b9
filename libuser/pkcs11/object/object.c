// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/card.h"
#include "key_values.h"
#include "libuser/base/secret_memory.h"
#include "object.h"

/* A sealed key has none, and memory that may be locked is scarce. */
static bool has_secret(struct attributes list)
{
	if (schema_shape(list) & SHAPE_PRIVATE)
		return !attribute_find(list, CKA_KEYWAY_SEALED);
	if (schema_shape(list) == SHAPE_SECRET)
		return attribute_find(list, CKA_VALUE);
	return schema_shape(list) == SHAPE_DATA && attribute_true(list, CKA_PRIVATE);
}

CK_RV object_new(struct attributes list, struct object **result)
{
	size_t size = sizeof(struct object) + list.count * sizeof(CK_ATTRIBUTE);
	struct object *object;
	uint8_t *values;

	for (size_t i = 0; i < list.count; i++)
		size += list.items[i].ulValueLen;
	object = has_secret(list) ? secret_alloc(size) : calloc(1, size);
	if (!object)
		return CKR_HOST_MEMORY;
	object->references = 1;
	object->shape = schema_shape(list);
	object->size = size;
	object->list = (struct attributes){ object->items, list.count };

	values = (uint8_t *)&object->items[list.count];
	for (size_t i = 0; i < list.count; i++) {
		object->items[i] = list.items[i];
		object->items[i].pValue = values;
		if (list.items[i].ulValueLen)
			values = mempcpy(values, list.items[i].pValue, list.items[i].ulValueLen);
	}
	*result = object;
	return CKR_OK;
}

struct object *object_get(struct object *object)
{
	object->references++;
	return object;
}

void object_put(struct object *object)
{
	if (!object || --object->references)
		return;
	keyway_key_close(object->key);
	kw_for_each(cipher, object->ciphers)
		keyway_cipher_close(*cipher);
	for (size_t i = 0; i < KW_ROWS(object->gcm); i++)
		keyway_aead_close(object->gcm[i]);
	if (has_secret(object->list)) {
		secret_free(object, object->size);
	} else {
		explicit_bzero(object, object->size);
		free(object);
	}
}

bool needs_token_key(struct attributes list)
{
	return attribute_true(list, CKA_TOKEN) &&
	       (attribute_true(list, CKA_PRIVATE) || schema_shape(list) == SHAPE_SECRET);
}

bool object_is_locked(const struct object *object)
{
	return object->shape == SHAPE_SECRET && !attribute_find(object->list, CKA_VALUE) &&
	       !attribute_find(object->list, CKA_KEYWAY_SEALED);
}

/* Threads may race to load a key. Returns @handle if it lost, for the caller to close. */
static void *install(lazy_handle *place, void *handle)
{
	void *none = NULL;

	return atomic_compare_exchange_strong(place, &none, handle) ? NULL : handle;
}

static CK_RV load_key(struct attributes list, struct keyway_key **key)
{
	struct keyway_field blob = attribute_bytes(list, CKA_KEYWAY_SEALED), fields[KW_KEY_FIELDS];
	const struct kw_key_info *type = key_type_of(list);
	int err;

	if (blob.length) {
		err = keyway_key_import_sealed(card_context(), blob.data, blob.length, key);
		return err ? card_refusal(err, "this key", blob) : CKR_OK;
	}
	fields_of(list, type, fields);
	err = keyway_key_import(card_context(), type->type, fields, type->fields, key);
	if (err == -EINVAL)
		say("the card does not accept this key's values");
	return card_error(err, CKR_KEY_TYPE_INCONSISTENT);
}

CK_RV object_key(struct object *object, struct keyway_key **key)
{
	if (!object->key) {
		CK_RV rv = load_key(object->list, key);

		if (rv)
			return rv;
		keyway_key_close(install(&object->key, *key));
	}
	*key = object->key;
	return CKR_OK;
}

/* Its blob if it is sealed, and otherwise its value. */
static struct keyway_field aes_key_of(const struct object *object, bool *sealed)
{
	*sealed = attribute_find(object->list, CKA_KEYWAY_SEALED);
	return attribute_bytes(object->list, *sealed ? CKA_KEYWAY_SEALED : CKA_VALUE);
}

static CK_RV aes_refusal(int err, struct keyway_field key, bool sealed)
{
	return sealed ? card_refusal(err, "this key", key) : card_error(err, CKR_KEY_SIZE_RANGE);
}

CK_RV object_cipher(struct object *object, enum keyway_cipher_mode mode,
		    struct keyway_cipher **cipher)
{
	if (!object->ciphers[mode]) {
		bool sealed;
		struct keyway_field key = aes_key_of(object, &sealed);
		int err = (sealed ? keyway_cipher_open_sealed :
				    keyway_cipher_open)(card_context(), mode, key.data, key.length,
							cipher);

		if (err)
			return aes_refusal(err, key, sealed);
		keyway_cipher_close(install(&object->ciphers[mode], *cipher));
	}
	*cipher = object->ciphers[mode];
	return CKR_OK;
}

CK_RV object_gcm(struct object *object, size_t tag_length, struct keyway_aead **aead)
{
	if (!object->gcm[tag_length]) {
		bool sealed;
		struct keyway_field key = aes_key_of(object, &sealed);
		int err = (sealed ? keyway_aead_open_sealed :
				    keyway_aead_open)(card_context(), KEYWAY_AES_GCM, key.data,
						      key.length, tag_length, aead);

		if (err)
			return aes_refusal(err, key, sealed);
		keyway_aead_close(install(&object->gcm[tag_length], *aead));
	}
	*aead = object->gcm[tag_length];
	return CKR_OK;
}
