// SPDX-License-Identifier: BSD-2-Clause
/* Reads the public part of a blob, which may come from anywhere. */
#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "libuser/base/fields.h"
#include "uapi/keyway_card.h"
#include "uapi/keyway_sealed.h"

static bool is_minimal_number(struct keyway_field number)
{
	return number.length && *(const uint8_t *)number.data;
}

static bool is_rsa_key(const struct keyway_sealed_info *info)
{
	struct keyway_field n = info->fields[KEYWAY_RSA_N], e = info->fields[KEYWAY_RSA_E];

	return !(info->uses & ~(KW_USE_SIGN | KW_USE_DECRYPT)) && is_minimal_number(n) &&
	       is_minimal_number(e) && n.length >= KW_RSA_MIN_BITS / 8 &&
	       n.length <= KW_RSA_MAX_BITS / 8 && e.length <= n.length;
}

static bool is_curve_key(const struct keyway_sealed_info *info)
{
	size_t size = nist_curve_bytes(info->type);

	return size && !(info->uses & ~(KW_USE_SIGN | KW_USE_AGREE)) &&
	       !info->fields[KEYWAY_EC_PRIVATE].length &&
	       info->fields[KEYWAY_EC_POINT].length == 2 * size;
}

int keyway_sealed_inspect(const void *blob, size_t length, struct keyway_sealed_info *result)
{
	struct keyway_sealed_info info;
	struct kw_sealed_header header = {};
	size_t first, second, secret;
	const uint8_t *body;

	*result = (struct keyway_sealed_info){};
	if (length < offsetof(struct kw_sealed_header, public_length))
		return -EILSEQ;
	/* The blob need not be aligned. */
	memcpy(&header, blob, length < sizeof(header) ? length : sizeof(header));
	if (le32toh(header.magic) != KW_SEALED_MAGIC)
		return -EILSEQ;
	if (le16toh(header.version) != KW_SEALED_VERSION) {
		result->version = le16toh(header.version);
		return -EPROTO;
	}

	first = le16toh(header.public_length[0]);
	second = le16toh(header.public_length[1]);
	secret = le16toh(header.secret_length);
	if (length != sizeof(header) + first + second + secret + KW_SEALED_TAG_BYTES ||
	    length > KW_SEALED_MAX_BYTES || !secret || !header.uses || header.reserved)
		return -EILSEQ;

	body = (const uint8_t *)blob + sizeof(header);
	info = (struct keyway_sealed_info){
		.version = KW_SEALED_VERSION,
		.type = header.type,
		.uses = header.uses,
		.master = le64toh(header.master),
		.fields = { { body, first }, { body + first, second } },
	};
	if (info.type == KEYWAY_KEY_RSA ? !is_rsa_key(&info) : !is_curve_key(&info))
		return -EILSEQ;
	*result = info;
	return 0;
}
