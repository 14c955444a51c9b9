// SPDX-License-Identifier: BSD-2-Clause
/* Checks which values a key has, and their sizes. The values are for the driver to check. */
#include <errno.h>

#include "handle.h"

struct keyway_field kw_strip_zeros(struct keyway_field integer)
{
	const uint8_t *data = integer.data;

	/* Zero keeps one byte, or it would pass for an absent value. */
	for (; integer.length > 1 && !*data; integer.length--)
		data++;
	integer.data = data;
	return integer;
}

static bool all_absent_from(const struct kw_shape *shape, size_t first)
{
	for (size_t i = first; i < KW_KEY_FIELDS; i++)
		if (shape->fields[i].length)
			return false;
	return true;
}

static bool suits(enum kw_intent intent, bool is_only_a_group)
{
	return intent == KW_INTENT_TRANSIENT || is_only_a_group == (intent == KW_INTENT_GENERATE);
}

/* The first field is the modulus, and no other is longer. */
static int check_integers(struct kw_shape *shape, size_t min_bits, size_t max_bits)
{
	struct keyway_field *fields = shape->fields;

	for (size_t i = 0; i < KW_KEY_FIELDS; i++) {
		fields[i] = kw_strip_zeros(fields[i]);
		if (fields[i].length > fields[0].length)
			return -EINVAL;
	}
	shape->size = fields[0].length;
	if (!shape->size || shape->size > max_bits / 8)
		return -EINVAL;
	return number_bits(fields[0]) < min_bits ? -EINVAL : 0;
}

static bool has_crt_values(const struct kw_shape *shape)
{
	for (int i = KEYWAY_RSA_P; i <= KEYWAY_RSA_QINV; i++)
		if (!number_bits(shape->fields[i]))
			return false;
	return true;
}

static int check_rsa(struct kw_shape *shape, enum kw_intent intent)
{
	if (intent == KW_INTENT_GENERATE)
		return -EOPNOTSUPP;
	shape->has_private = shape->fields[KEYWAY_RSA_D].length;
	if (!shape->fields[KEYWAY_RSA_E].length ||
	    (!shape->has_private && !all_absent_from(shape, KEYWAY_RSA_P)))
		return -EINVAL;
	if (!has_crt_values(shape))
		for (int i = KEYWAY_RSA_P; i <= KEYWAY_RSA_QINV; i++)
			shape->fields[i].length = 0;
	return check_integers(shape, KW_RSA_MIN_BITS, KW_RSA_MAX_BITS);
}

static int check_dh(struct kw_shape *shape, enum kw_intent intent)
{
	shape->has_private = shape->fields[KEYWAY_DH_PRIVATE].length;
	if (!shape->fields[KEYWAY_DH_G].length || !suits(intent, !shape->has_private) ||
	    !all_absent_from(shape, KEYWAY_DH_PRIVATE + 1))
		return -EINVAL;
	return check_integers(shape, KW_DH_MIN_BITS, KW_DH_MAX_BITS);
}

static int check_curve(struct kw_shape *shape, enum kw_intent intent, size_t size)
{
	struct keyway_field *scalar = &shape->fields[KEYWAY_EC_PRIVATE];
	struct keyway_field point = shape->fields[KEYWAY_EC_POINT];

	shape->size = size;
	shape->has_private = scalar->length;
	if (!suits(intent, all_absent_from(shape, 0)) ||
	    !all_absent_from(shape, KEYWAY_EC_POINT + 1))
		return -EINVAL;
	if (shape->type == KEYWAY_KEY_X25519)
		return (!scalar->length || scalar->length == size) && !point.length ? 0 : -EINVAL;

	if (!shape->has_private)
		shape->public_value = point;
	*scalar = kw_strip_zeros(*scalar);
	return scalar->length <= size && (!point.length || point.length == 2 * size) ? 0 : -EINVAL;
}

int kw_check_shape(struct kw_shape *shape, enum keyway_key_type type,
		   const struct keyway_field *fields, size_t count, enum kw_intent intent)
{
	*shape = (struct kw_shape){ .type = type };
	if (count > KW_KEY_FIELDS)
		return -EINVAL;
	for (size_t i = 0; i < count; i++)
		shape->fields[i] = fields[i];

	switch (type) {
	case KEYWAY_KEY_RSA:
		return check_rsa(shape, intent);
	case KEYWAY_KEY_DH:
		return check_dh(shape, intent);
	case KEYWAY_KEY_X25519:
		return check_curve(shape, intent, 32);
	case KEYWAY_KEY_P256:
	case KEYWAY_KEY_P384:
	case KEYWAY_KEY_P521:
		return check_curve(shape, intent, nist_curve_bytes(type));
	}
	return -EOPNOTSUPP;
}
