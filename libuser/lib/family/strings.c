// SPDX-License-Identifier: BSD-2-Clause
/* Keys whose values are strings, not numbers, so that every byte must be there. */
#include <errno.h>

#include "family.h"

static bool is_absent_or(struct keyway_field field, size_t length)
{
	return !field.length || field.length == length;
}

int kw_strings_check_shape(struct kw_shape *shape)
{
	struct keyway_field private = shape->fields[KEYWAY_STRING_PRIVATE];
	struct keyway_field public = shape->fields[KEYWAY_STRING_PUBLIC];
	struct keyway_field expanded = shape->fields[KEYWAY_STRING_EXPANDED];

	if (!is_absent_or(private, shape->size) ||
	    !is_absent_or(public, shape->info->public_bytes) ||
	    !is_absent_or(expanded, private.length ? 0 : shape->info->expanded_bytes))
		return -EINVAL;
	shape->has_private = private.length || expanded.length;
	if (!shape->has_private)
		shape->public_value = public;
	return 0;
}

/* A key that is sealed has only its name. */
int kw_aes_check_shape(struct kw_shape *shape)
{
	size_t name = shape->fields[KEYWAY_STRING_PUBLIC].length;

	shape->size = shape->fields[KEYWAY_STRING_PRIVATE].length;
	shape->has_private = shape->size;
	if (shape->size)
		return !name && kw_key_takes_aes_bytes(shape->info, shape->size) ? 0 : -EINVAL;
	return name == shape->info->public_bytes ? 0 : -EINVAL;
}

int kw_message_check_request(const struct keyway_request *request, const struct kw_shape *shape)
{
	const struct keyway_padding *padding = request->padding;
	const struct kw_key_info *info = shape->info;

	if (!padding || (request->operation != KEYWAY_SIGN && request->operation != KEYWAY_VERIFY))
		return 0;
	if (padding->scheme == KEYWAY_PADDING_CONTEXT)
		return padding->label.length <= info->max_context_bytes ? 0 : -EINVAL;
	if (padding->scheme == KEYWAY_PADDING_PREHASHED && info->prehash_bytes)
		return request->length == info->prehash_bytes ? 0 : -EINVAL;
	return -EINVAL;
}
