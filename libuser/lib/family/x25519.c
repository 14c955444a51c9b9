// SPDX-License-Identifier: BSD-2-Clause
/* X25519's keys are strings, not numbers, so every byte must be there. */
#include <errno.h>

#include "family.h"

int kw_x25519_check_shape(struct kw_shape *shape)
{
	size_t length = shape->fields[KEYWAY_EC_PRIVATE].length;

	shape->has_private = length;
	return !length || length == shape->size ? 0 : -EINVAL;
}
