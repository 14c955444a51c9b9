// SPDX-License-Identifier: BSD-2-Clause
/* Keys for ECDSA and ECDH. */
#include <errno.h>

#include "family.h"

int kw_ec_check_shape(struct kw_shape *shape)
{
	struct keyway_field *scalar = &shape->fields[KEYWAY_EC_PRIVATE];
	struct keyway_field point = shape->fields[KEYWAY_EC_POINT];

	*scalar = kw_strip_zeros(*scalar);
	if (scalar->length > shape->size || (point.length && point.length != kw_public_size(shape)))
		return -EINVAL;
	shape->has_private = scalar->length;
	if (!shape->has_private)
		shape->public_value = point;
	return 0;
}

int kw_ec_check_request(const struct keyway_request *request, const struct kw_shape *shape)
{
	bool is_ecdsa = request->operation == KEYWAY_SIGN || request->operation == KEYWAY_VERIFY;

	(void)shape;
	return is_ecdsa && (!request->length || request->padding) ? -EINVAL : 0;
}
