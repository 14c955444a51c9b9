// SPDX-License-Identifier: BSD-2-Clause
/* Reads the public part of a blob, which may come from anywhere. */
#include <endian.h>
#include <errno.h>
#include <string.h>

#include "check.h"

static bool is_sound(const struct keyway_sealed_info *blob)
{
	const struct kw_key_info *info = kw_key_info(blob->type);
	struct kw_shape shape;

	if (!info || !kw_key_takes_uses(info, blob->uses))
		return false;
	for (size_t i = 0; i < KW_ROWS(blob->fields); i++) {
		struct keyway_field field = blob->fields[i];

		if (!field.length != !(info->public_fields & 1 << i))
			return false;
		/* A value that has no fixed size is a number, and has one spelling. */
		if (!info->public_bytes && without_leading_zeros(field).length != field.length)
			return false;
	}
	return !kw_check_shape(&shape, blob->type, blob->fields, KW_ROWS(blob->fields),
			       KW_INTENT_IMPORT);
}

static int inspect(const void *blob, size_t length, struct keyway_sealed_info *result,
		   struct kw_sealed_terms *terms)
{
	struct keyway_sealed_info info;
	struct kw_sealed_header header = {};
	size_t first, second, secret;
	const uint8_t *body;
	int terms_bytes;

	*result = (struct keyway_sealed_info){};
	if (length < offsetof(struct kw_sealed_header, public_length))
		return -EILSEQ;
	/* The blob need not be aligned. */
	memcpy(&header, blob, length < sizeof(header) ? length : sizeof(header));
	if (le32toh(header.magic) != KW_SEALED_MAGIC)
		return -EILSEQ;
	terms_bytes = kw_sealed_terms_bytes(le16toh(header.version));
	if (terms_bytes < 0) {
		result->version = le16toh(header.version);
		return -EPROTO;
	}

	first = le16toh(header.public_length[0]);
	second = le16toh(header.public_length[1]);
	secret = le16toh(header.secret_length);
	if (length !=
		    sizeof(header) + first + second + terms_bytes + secret + KW_SEALED_TAG_BYTES ||
	    length > KW_SEALED_MAX_BYTES || !secret || header.reserved)
		return -EILSEQ;

	body = (const uint8_t *)blob + sizeof(header);
	info = (struct keyway_sealed_info){
		.version = le16toh(header.version),
		.type = header.type,
		.uses = header.uses,
		.master = le64toh(header.master),
		.fields = { { body, first }, { body + first, second } },
	};
	memcpy(terms, body + first + second, terms_bytes);
	if (!is_sound(&info) || (terms_bytes && !kw_sealed_terms_valid(terms)))
		return -EILSEQ;
	*result = info;
	return 0;
}

int keyway_sealed_inspect(const void *blob, size_t length, struct keyway_sealed_info *info)
{
	struct kw_sealed_terms terms;

	return inspect(blob, length, info, &terms);
}

int keyway_sealed_read_terms(const void *blob, size_t length, struct keyway_sealed_terms *result)
{
	struct kw_sealed_terms terms = {};
	struct keyway_sealed_info info;
	int err = inspect(blob, length, &info, &terms);

	*result = (struct keyway_sealed_terms){};
	if (!err)
		*result = (struct keyway_sealed_terms){ terms.origin, le64toh(terms.expires) };
	return err;
}
