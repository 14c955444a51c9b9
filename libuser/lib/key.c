// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes keys. Shapes and sizes are checked here, and values by the driver. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "key.h"
#include "uapi/keyway_card.h"

struct keyway_field kw_strip_zeros(struct keyway_field integer)
{
	const uint8_t *data = integer.data;

	/* Zero keeps one byte, or it would pass for an absent value. */
	for (; integer.length > 1 && !*data; integer.length--)
		data++;
	integer.data = data;
	return integer;
}

static bool all_absent_from(const struct keyway_key *key, size_t first)
{
	for (size_t i = first; i < KW_FIELD_COUNT; i++)
		if (key->fields[i].length)
			return false;
	return true;
}

/* The first field is the modulus, and no other is longer. */
static int check_integers(struct keyway_key *key, size_t min_bits, size_t max_bits)
{
	size_t bits;

	for (size_t i = 0; i < KW_FIELD_COUNT; i++) {
		key->fields[i] = kw_strip_zeros(key->fields[i]);
		if (key->fields[i].length > key->fields[0].length)
			return -EINVAL;
	}
	key->size = key->fields[0].length;
	if (!key->size || key->size > max_bits / 8)
		return -EINVAL;
	bits = 8 * (key->size - 1);
	for (uint8_t top = *(const uint8_t *)key->fields[0].data; top; top >>= 1)
		bits++;
	return bits < min_bits ? -EINVAL : 0;
}

static int check_rsa(struct keyway_key *key, bool generate)
{
	if (generate)
		return -EOPNOTSUPP;
	key->has_private = key->fields[KEYWAY_RSA_D].length;
	if (!key->fields[KEYWAY_RSA_E].length ||
	    (!key->has_private && !all_absent_from(key, KEYWAY_RSA_P)))
		return -EINVAL;
	return check_integers(key, KW_RSA_MIN_BITS, KW_RSA_MAX_BITS);
}

static int check_dh(struct keyway_key *key, bool generate)
{
	bool given = key->fields[KEYWAY_DH_PRIVATE].length;

	key->has_private = true;
	if (!key->fields[KEYWAY_DH_G].length || given == generate ||
	    !all_absent_from(key, KEYWAY_DH_PRIVATE + 1))
		return -EINVAL;
	if (key->fields[KEYWAY_DH_Q].length)
		return -EOPNOTSUPP;
	return check_integers(key, KW_DH_MIN_BITS, KW_DH_MAX_BITS);
}

static int check_curve(struct keyway_key *key, bool generate, size_t size)
{
	struct keyway_field *private = &key->fields[KEYWAY_EC_PRIVATE];
	size_t point_length = key->fields[KEYWAY_EC_POINT].length;

	key->size = size;
	key->has_private = generate || private->length;
	if (all_absent_from(key, 0) != generate || !all_absent_from(key, KEYWAY_EC_POINT + 1))
		return -EINVAL;
	if (generate)
		return 0;
	if (key->type == KEYWAY_KEY_X25519)
		return private->length == size && !point_length ? 0 : -EINVAL;

	*private = kw_strip_zeros(*private);
	return private->length <= size && (!point_length || point_length == 2 * size) ? 0 : -EINVAL;
}

static int check(struct keyway_key *key, bool generate)
{
	switch (key->type) {
	case KEYWAY_KEY_RSA:
		return check_rsa(key, generate);
	case KEYWAY_KEY_DH:
		return check_dh(key, generate);
	case KEYWAY_KEY_P256:
	case KEYWAY_KEY_X25519:
		return check_curve(key, generate, 32);
	case KEYWAY_KEY_P384:
		return check_curve(key, generate, 48);
	case KEYWAY_KEY_P521:
		break;
	}
	return -EOPNOTSUPP;
}

/* Gives the checked key a home of its own, with copies of the caller's values. */
static struct keyway_key *duplicate(const struct keyway_key *checked)
{
	struct keyway_key *key;
	size_t total = 0;

	for (size_t i = 0; i < KW_FIELD_COUNT; i++)
		total += checked->fields[i].length;
	key = malloc(sizeof(*key) + total);
	if (!key)
		return NULL;

	*key = *checked;
	for (size_t i = 0; i < KW_FIELD_COUNT; i++) {
		struct keyway_field *field = &key->fields[i];

		if (field->length)
			memcpy(key->storage + key->storage_size, field->data, field->length);
		field->data = key->storage + key->storage_size;
		key->storage_size += field->length;
	}
	for (size_t use = 0; use < KW_USE_COUNT; use++)
		key->sockets[use] = -1;
	return key;
}

/* So that a bad key or a missing card shows at once, and a key is drawn before any fork. */
static int bind_first_sockets(struct keyway_key *key)
{
	int fd = 0;

	if (key->type == KEYWAY_KEY_RSA)
		fd = kw_key_socket(key, KW_USE_RSA_RAW);
	else if (key->has_private)
		fd = kw_key_socket(key, KW_USE_AGREEMENT);
	if (fd >= 0 && kw_is_nist_curve(key) && key->fields[KEYWAY_EC_POINT].length)
		fd = kw_key_socket(key, KW_USE_ECDSA);
	return fd < 0 ? fd : 0;
}

static int open_key(enum keyway_key_type type, const struct keyway_field *fields, size_t count,
		    bool generate, struct keyway_key **result)
{
	struct keyway_key checked = { .type = type }, *key;
	int err;

	*result = NULL;
	if (count > KW_FIELD_COUNT)
		return -EINVAL;
	for (size_t i = 0; i < count; i++)
		checked.fields[i] = fields[i];
	err = check(&checked, generate);
	if (err)
		return err;

	key = duplicate(&checked);
	if (!key)
		return -ENOMEM;
	err = bind_first_sockets(key);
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
	(void)keyway;
	return open_key(type, fields, count, false, key);
}

int keyway_key_generate(struct keyway *keyway, enum keyway_key_type type,
			const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	(void)keyway;
	return open_key(type, fields, count, true, key);
}

void keyway_key_close(struct keyway_key *key)
{
	if (!key)
		return;
	for (size_t use = 0; use < KW_USE_COUNT; use++)
		if (key->sockets[use] >= 0)
			close(key->sockets[use]);
	explicit_bzero(key->storage, key->storage_size);
	free(key);
}

size_t keyway_key_size(const struct keyway_key *key)
{
	return key->size;
}
