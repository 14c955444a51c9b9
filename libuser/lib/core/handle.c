// SPDX-License-Identifier: BSD-2-Clause
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "handle.h"
#include "libuser/base/secret_memory.h"

static void store(struct keyway_key *key, struct keyway_field *field)
{
	if (field->length)
		memcpy(key->storage + key->storage_size, field->data, field->length);
	field->data = key->storage + key->storage_size;
	key->storage_size += field->length;
}

struct keyway_key *kw_key_new(struct keyway *keyway, enum kw_key_type type,
			      const struct kw_shape *shape, bool over_dev)
{
	struct kw_key_header header = { .type = type };
	size_t length = sizeof(header), size;
	struct keyway_key *key;

	for (size_t i = 0; i < KW_KEY_FIELDS; i++) {
		header.length[i] = htole16(shape->fields[i].length);
		length += shape->fields[i].length;
	}
	size = length + shape->public_value.length;
	key = malloc(sizeof(*key) + (shape->has_private ? 0 : size));
	if (!key)
		return NULL;
	key->storage = shape->has_private ? secret_alloc(size) : key->in_place;
	if (!key->storage) {
		free(key);
		return NULL;
	}

	key->secret = (struct kw_secret){
		.keyway = keyway,
		.over_dev = over_dev,
		.cls = KW_CLASS_PUBKEY,
		.bytes = key->storage,
		.length = length,
	};
	key->shape = *shape;
	for (size_t use = 0; use < KW_KEY_SOCKETS; use++)
		atomic_init(&key->sockets[use], 0);

	memcpy(key->storage, &header, sizeof(header));
	key->storage_size = sizeof(header);
	for (size_t i = 0; i < KW_KEY_FIELDS; i++)
		store(key, &key->shape.fields[i]);
	store(key, &key->shape.public_value);
	return key;
}

void kw_key_free(struct keyway_key *key)
{
	if (key->storage == key->in_place)
		explicit_bzero(key->storage, key->storage_size);
	else
		secret_free(key->storage, key->storage_size);
	free(key);
}
