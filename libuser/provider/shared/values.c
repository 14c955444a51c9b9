// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "libuser/base/secret_memory.h"
#include "values.h"

/* A key that lacks something is left to the default provider, which then says so itself. */
bool values_get(struct key *key, OSSL_PARAM params[])
{
	bool got;

	key->provider->core.set_error_mark(key->provider->handle);
	got = key->keymgmt->get_params(key->software, params);
	key->provider->core.pop_errors_to_mark(key->provider->handle);
	return got;
}

struct key_shape values_shape(struct key *key)
{
	struct key_shape shape;

	if (key->shape_state == SHAPE_KNOWN)
		return key->shape;
	if (!key->algorithm->describe)
		return values_fixed_shape(kw_key_info(key->algorithm->type));
	shape = key->algorithm->describe(key);
	key_note_shape(key, shape);
	return shape;
}

struct key_shape values_fixed_shape(const struct kw_key_info *type)
{
	if (!type)
		return (struct key_shape){};
	return (struct key_shape){ .type = type,
				   .bits = type->max_bits,
				   .size = type->private_bytes };
}

struct key_shape values_modulus_shape(struct key *key, const struct kw_key_info *type,
				      int selection)
{
	struct key_shape shape = { .type = type };
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, &shape.bits),
		OSSL_PARAM_END,
	};

	if (!key->keymgmt->has(key->software, selection) || !values_get(key, params) ||
	    shape.bits < type->min_bits || shape.bits > type->max_bits)
		return (struct key_shape){};
	shape.size = (shape.bits + 7) / 8;
	return shape;
}

struct keyway_field values_public(struct key *key, uint8_t buffer[KEY_MAX_BYTES])
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, buffer, KEY_MAX_BYTES),
		OSSL_PARAM_END,
	};

	if (!key->keymgmt->has(key->software, OSSL_KEYMGMT_SELECT_PUBLIC_KEY) ||
	    !values_get(key, params))
		return (struct keyway_field){};
	return param_to_field(key->algorithm->family, params);
}

struct keyway_field values_public_string(struct key *key, uint8_t buffer[KW_MAX_PUBLIC_BYTES])
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, buffer, KW_MAX_PUBLIC_BYTES),
		OSSL_PARAM_END,
	};

	if (!values_get(key, params))
		return (struct keyway_field){};
	return param_to_field(key->algorithm->family, params);
}

static int make_public_string(struct key *key, struct keyway *keyway, struct keyway_key **handle)
{
	uint8_t buffer[KW_MAX_PUBLIC_BYTES];
	struct keyway_field fields[] = { [KEYWAY_STRING_PUBLIC] = values_public_string(key,
										       buffer) };

	return keyway_key_transient(keyway, (int)key->algorithm->type, fields, KW_ROWS(fields),
				    handle);
}

static int make_handle(struct key *key, struct key_shape shape, struct keyway *keyway,
		       enum key_part part, struct keyway_key **handle)
{
	uint8_t *buffer = secret_alloc(QUERY_ROOM(shape.size));
	unsigned int wanted = key->algorithm->fields[part];
	struct keyway_field fields[KW_KEY_FIELDS];
	struct field_query query;
	int err = -EINVAL;

	if (!buffer)
		return -ENOMEM;
	field_query_start(&query, shape.type, wanted, shape.size, buffer);
	if (!wanted || values_get(key, query.params)) {
		size_t count = field_query_finish(&query, fields);

		if (part == PART_PRIVATE) {
			err = keyway_key_import(keyway, shape.type->type, fields, count, handle);
			key->refused = err == -EINVAL;
		} else {
			err = keyway_key_transient(keyway, shape.type->type, fields, count, handle);
		}
	}
	secret_free(buffer, QUERY_ROOM(shape.size));
	return err;
}

int values_handle(struct key *key, struct keyway *keyway, enum key_part part,
		  struct keyway_key **handle)
{
	struct keyway_key *made;
	struct key_shape shape;
	int err;

	*handle = key->handles[part];
	if (*handle)
		return 0;

	shape = values_shape(key);
	if (!shape.type || (part == PART_PRIVATE && key->refused))
		return -EINVAL;
	if (key_is_sealed(key, part))
		err = keyway_key_import_sealed(keyway, key->blob, key->blob_length, &made);
	else if (part == PART_PUBLIC && kw_key_is_string_pair(shape.type))
		err = make_public_string(key, keyway, &made);
	else
		err = make_handle(key, shape, keyway, part, &made);
	if (err)
		return err;
	if (atomic_compare_exchange_strong(&key->handles[part], handle, made))
		*handle = made;
	else
		keyway_key_close(made);
	return 0;
}

enum outcome values_import(struct key *key, int selection, const OSSL_PARAM params[])
{
	struct key_shape shape = values_shape(key);

	if (!key_import(key, selection, params))
		return OUTCOME_FAILED;
	key_note_shape(key, shape);
	return OUTCOME_DONE;
}

/* Some senders drop leading zeros, and OpenSSL allows it. */
struct keyway_field values_widen(const void *in, size_t length, size_t size,
				 uint8_t buffer[KEY_MAX_BYTES])
{
	if (!length || length >= size)
		return (struct keyway_field){ in, length };
	memset(buffer, 0, size - length);
	memcpy(buffer + size - length, in, length);
	return (struct keyway_field){ buffer, size };
}
