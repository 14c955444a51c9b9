// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes public and private keys. */
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "afalg/afalg.h"
#include "dev/dev.h"
#include "libuser/base/secret_memory.h"

static void store(struct keyway_key *key, struct keyway_field *field)
{
	if (field->length)
		memcpy(key->storage + key->storage_size, field->data, field->length);
	field->data = key->storage + key->storage_size;
	key->storage_size += field->length;
}

struct keyway_key *kw_key_new(struct keyway *keyway, const struct kw_shape *shape, bool over_dev)
{
	struct kw_key_header header = { .type = shape->type };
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
	for (size_t use = 0; use < KW_SOCKET_COUNT; use++)
		atomic_init(&key->sockets[use], 0);

	memcpy(key->storage, &header, sizeof(header));
	key->storage_size = sizeof(header);
	for (size_t i = 0; i < KW_KEY_FIELDS; i++)
		store(key, &key->shape.fields[i]);
	store(key, &key->shape.public_value);
	return key;
}

static int open_key(struct keyway *keyway, enum keyway_key_type type,
		    const struct keyway_field *fields, size_t count, enum kw_intent intent,
		    struct keyway_key **result)
{
	struct keyway_key *key;
	struct kw_shape shape;
	int obstacle, err = kw_check_shape(&shape, type, fields, count, intent);

	*result = NULL;
	if (err)
		return err;
	obstacle = kw_dev_obstacle(keyway);
	key = kw_key_new(keyway, &shape, !obstacle);
	if (!key)
		return -ENOMEM;

	if (obstacle)
		err = kw_blame(keyway, kw_afalg_key_open(key, intent), obstacle);
	else if (intent == KW_INTENT_IMPORT)
		err = kw_dev_key_import(&key);
	else if (intent == KW_INTENT_GENERATE)
		err = kw_dev_key_generate(&key);
	if (err) {
		keyway_key_close(key);
		return err;
	}
	*result = key;
	return 0;
}

int keyway_key_import(struct keyway *keyway, enum keyway_key_type type,
		      const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	return open_key(keyway, type, fields, count, KW_INTENT_IMPORT, key);
}

int keyway_key_generate(struct keyway *keyway, enum keyway_key_type type,
			const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	return open_key(keyway, type, fields, count, KW_INTENT_GENERATE, key);
}

int keyway_key_transient(struct keyway *keyway, enum keyway_key_type type,
			 const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	return open_key(keyway, type, fields, count, KW_INTENT_TRANSIENT, key);
}

void keyway_key_close(struct keyway_key *key)
{
	if (!key)
		return;
	if (key->secret.over_dev)
		kw_dev_unload(&key->secret);
	else
		kw_afalg_key_close(key);
	if (key->storage == key->in_place)
		explicit_bzero(key->storage, key->storage_size);
	else
		secret_free(key->storage, key->storage_size);
	free(key);
}

size_t keyway_key_size(const struct keyway_key *key)
{
	return key->shape.size;
}
