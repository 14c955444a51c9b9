// SPDX-License-Identifier: BSD-2-Clause
/* What RSA and DH share. */
#include <errno.h>

#include "family.h"

struct keyway_field kw_strip_zeros(struct keyway_field integer)
{
	const uint8_t *data = integer.data;

	/* Zero keeps one byte, or it would pass for an absent value. */
	for (; integer.length > 1 && !*data; integer.length--)
		data++;
	integer.data = data;
	return integer;
}

int kw_check_integers(struct kw_shape *shape)
{
	struct keyway_field *fields = shape->fields;

	for (size_t i = 0; i < KW_KEY_FIELDS; i++) {
		fields[i] = kw_strip_zeros(fields[i]);
		if (fields[i].length > fields[0].length)
			return -EINVAL;
	}
	shape->size = fields[0].length;
	if (!shape->size || shape->size > shape->info->max_bits / 8U)
		return -EINVAL;
	return number_bits(fields[0]) < shape->info->min_bits ? -EINVAL : 0;
}
