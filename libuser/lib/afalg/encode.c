// SPDX-License-Identifier: BSD-2-Clause
/* Keys in the formats of uapi/keyway_alg.h. Their sizes were checked when they were opened. */
#include <string.h>

#include "afalg.h"
#include "uapi/keyway_alg.h"

#define DER_INTEGER    0x02
#define DER_SEQUENCE   0x30
#define DER_MAX_HEADER 4

static uint8_t *put_field(uint8_t *out, struct keyway_field field)
{
	return mempcpy(out, field.data, field.length);
}

static uint8_t *put_header(uint8_t *out, uint8_t tag, size_t length)
{
	*out++ = tag;
	if (length > 0xff) {
		*out++ = 0x82;
		*out++ = length >> 8;
	} else if (length > 0x7f) {
		*out++ = 0x81;
	}
	*out++ = (uint8_t)length;
	return out;
}

static uint8_t *put_integer(uint8_t *out, struct keyway_field integer)
{
	bool looks_negative = *(const uint8_t *)integer.data & 0x80;

	out = put_header(out, DER_INTEGER, integer.length + looks_negative);
	if (looks_negative)
		*out++ = 0;
	return put_field(out, integer);
}

size_t kw_encode_rsa(const struct kw_shape *key, uint8_t *out)
{
	static const struct keyway_field zero = { "", 1 };
	int last = key->has_private ? KEYWAY_RSA_QINV : KEYWAY_RSA_E;
	uint8_t *body = out + DER_MAX_HEADER, *end = body;
	size_t length;

	if (key->has_private)
		end = put_integer(end, zero); /* the version */
	for (int i = 0; i <= last; i++)
		end = put_integer(end, key->fields[i].length ? key->fields[i] : zero);

	length = end - body;
	end = put_header(out, DER_SEQUENCE, length);
	memmove(end, body, length);
	return end - out + length;
}

static size_t encode_dh(const struct keyway_field *fields, uint8_t *out)
{
	struct kw_alg_dh_key header = {
		.p_length = fields[KEYWAY_DH_P].length,
		.g_length = fields[KEYWAY_DH_G].length,
		.private_length = fields[KEYWAY_DH_PRIVATE].length,
	};
	uint8_t *end = mempcpy(out, &header, sizeof(header));

	end = put_field(end, fields[KEYWAY_DH_P]);
	end = put_field(end, fields[KEYWAY_DH_G]);
	return put_field(end, fields[KEYWAY_DH_PRIVATE]) - out;
}

size_t kw_encode_agreement(const struct kw_shape *key, uint8_t *out)
{
	struct keyway_field private = key->fields[KEYWAY_EC_PRIVATE];

	if (key->info->family == KW_FAMILY_DH)
		return encode_dh(key->fields, out);
	if (!private.length)
		return 0;
	memset(out, 0, key->size);
	put_field(out + key->size - private.length, private);
	return key->size;
}
