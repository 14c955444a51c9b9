// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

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
	keyway_cipher_close(object->cbc);
	for (size_t i = 0; i < ARRAY_SIZE(object->gcm); i++)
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
	return object->shape == SHAPE_SECRET && !attribute_find(object->list, CKA_VALUE);
}
