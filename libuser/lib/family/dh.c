// SPDX-License-Identifier: BSD-2-Clause
/* Diffie-Hellman keys. */
#include <errno.h>

#include "family.h"

int kw_dh_check_shape(struct kw_shape *shape)
{
	shape->has_private = shape->fields[KEYWAY_DH_PRIVATE].length;
	return shape->fields[KEYWAY_DH_G].length ? kw_check_integers(shape) : -EINVAL;
}
