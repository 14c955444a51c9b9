// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <string.h>

#include "params.h"

#define RSA_THIRD_PRIME KW_KEY_FIELDS

static const struct field_name {
	const char *name;
	bool is_string; /* or else a number */
} names[KW_FAMILIES][QUERY_FIELDS] = {
	[KW_FAMILY_RSA] = { [KEYWAY_RSA_N] = { .name = OSSL_PKEY_PARAM_RSA_N },
			    [KEYWAY_RSA_E] = { .name = OSSL_PKEY_PARAM_RSA_E },
			    [KEYWAY_RSA_D] = { .name = OSSL_PKEY_PARAM_RSA_D },
			    [KEYWAY_RSA_P] = { .name = OSSL_PKEY_PARAM_RSA_FACTOR1 },
			    [KEYWAY_RSA_Q] = { .name = OSSL_PKEY_PARAM_RSA_FACTOR2 },
			    [KEYWAY_RSA_DP] = { .name = OSSL_PKEY_PARAM_RSA_EXPONENT1 },
			    [KEYWAY_RSA_DQ] = { .name = OSSL_PKEY_PARAM_RSA_EXPONENT2 },
			    [KEYWAY_RSA_QINV] = { .name = OSSL_PKEY_PARAM_RSA_COEFFICIENT1 },
			    [RSA_THIRD_PRIME] = { .name = OSSL_PKEY_PARAM_RSA_FACTOR3 } },
	[KW_FAMILY_EC] = { [KEYWAY_EC_PRIVATE] = { .name = OSSL_PKEY_PARAM_PRIV_KEY },
			   [KEYWAY_EC_POINT] = { OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, true } },
	[KW_FAMILY_X25519] = { [KEYWAY_STRING_PRIVATE] = { OSSL_PKEY_PARAM_PRIV_KEY, true } },
	[KW_FAMILY_MESSAGE] = { [KEYWAY_STRING_PRIVATE] = { OSSL_PKEY_PARAM_PRIV_KEY, true } },
	[KW_FAMILY_KEM] = { [KEYWAY_STRING_PRIVATE] = { OSSL_PKEY_PARAM_PRIV_KEY, true } },
	[KW_FAMILY_DH] = { [KEYWAY_DH_P] = { .name = OSSL_PKEY_PARAM_FFC_P },
			   [KEYWAY_DH_G] = { .name = OSSL_PKEY_PARAM_FFC_G },
			   [KEYWAY_DH_Q] = { .name = OSSL_PKEY_PARAM_FFC_Q },
			   [KEYWAY_DH_PRIVATE] = { .name = OSSL_PKEY_PARAM_PRIV_KEY } },
};

/* Between the card's order and the machine's, which is OSSL_PARAM's. */
static void swap_order(uint8_t *number, size_t length)
{
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		return;
	for (size_t low = 0, high = length; low + 1 < high; low++, high--) {
		uint8_t byte = number[low];

		number[low] = number[high - 1];
		number[high - 1] = byte;
	}
}

void field_query_start(struct field_query *query, const struct kw_key_info *type,
		       unsigned int wanted, size_t size, uint8_t *buffer)
{
	OSSL_PARAM *param = query->params;

	query->asked = 0;
	query->family = type->family;
	for (size_t i = 0; i < QUERY_FIELDS; i++, buffer += size) {
		const struct field_name *field = &names[type->family][i];

		if (!field->name || !(wanted & FIELD(i)))
			continue;
		query->asked |= FIELD(i);
		/* A string is its family's last field, so a point has room to run on. */
		if (field->is_string)
			*param++ = OSSL_PARAM_construct_octet_string(type->openssl_seed ?:
											  field->name,
								     buffer, 1 + 2 * size);
		else
			*param++ = OSSL_PARAM_construct_BN(field->name, buffer, size);
	}
	*param = OSSL_PARAM_construct_end();
}

size_t field_query_finish(struct field_query *query, struct keyway_field field[KW_KEY_FIELDS])
{
	struct keyway_field found[QUERY_FIELDS] = {};
	OSSL_PARAM *param = query->params;
	size_t count;

	for (size_t i = 0; i < QUERY_FIELDS; i++)
		if (query->asked & FIELD(i))
			found[i] = param_to_field(query->family, param++);
	/* The card's CRT has two primes. A key with more works from d alone. */
	count = found[RSA_THIRD_PRIME].length ? KEYWAY_RSA_P : KW_KEY_FIELDS;
	while (count && !found[count - 1].length)
		count--;
	for (size_t i = 0; i < KW_KEY_FIELDS; i++)
		field[i] = i < count ? found[i] : (struct keyway_field){};
	return count;
}

struct keyway_field param_to_field(enum kw_family family, OSSL_PARAM *param)
{
	const uint8_t *data = param->data;

	if (!OSSL_PARAM_modified(param))
		return (struct keyway_field){};
	if (param->data_type == OSSL_PARAM_UNSIGNED_INTEGER) {
		swap_order(param->data, param->data_size);
		return (struct keyway_field){ data, param->data_size };
	}
	/* The card's points have no first byte to say that they are uncompressed. */
	if (family == KW_FAMILY_EC)
		return (struct keyway_field){ data + 1, param->return_size - 1 };
	return (struct keyway_field){ data, param->return_size };
}

OSSL_PARAM param_from_number(const char *name, uint8_t *number, size_t length)
{
	swap_order(number, length);
	return OSSL_PARAM_construct_BN(name, number, length);
}

void params_from_point(OSSL_PARAM params[2], const struct kw_key_info *curve, const void *point,
		       uint8_t buffer[POINT_MAX_BYTES])
{
	buffer[0] = POINT_CONVERSION_UNCOMPRESSED;
	memcpy(buffer + 1, point, curve->public_bytes);
	params[0] = OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME,
						     (char *)curve->openssl_group, 0);
	params[1] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, buffer,
						      1 + curve->public_bytes);
}

bool params_from_public_fields(struct public_params *to, const struct kw_key_info *type,
			       const struct keyway_field field[2])
{
	to->params[2] = OSSL_PARAM_construct_end();
	if (type->family == KW_FAMILY_EC && field[KEYWAY_EC_POINT].length == type->public_bytes) {
		params_from_point(to->params, type, field[KEYWAY_EC_POINT].data, to->bytes[0]);
		return true;
	}
	if (kw_key_is_string_pair(type)) {
		struct keyway_field public = field[KEYWAY_STRING_PUBLIC];

		to->params[0] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY,
								  (void *)public.data,
								  public.length);
		to->params[1] = OSSL_PARAM_construct_end();
		return public.length == type->public_bytes;
	}
	if (type->family != KW_FAMILY_RSA)
		return false;
	for (size_t i = 0; i < KW_ROWS(to->bytes); i++) {
		if (field[i].length > sizeof(to->bytes[i]))
			return false;
		memcpy(to->bytes[i], field[i].data, field[i].length);
		to->params[i] = param_from_number(names[KW_FAMILY_RSA][i].name, to->bytes[i],
						  field[i].length);
	}
	return true;
}
