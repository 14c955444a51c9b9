// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/obj_mac.h>

#include "base/cpu.h"
#include "key_values.h"

#define DER_OCTET_STRING 0x04
#define DER_ONE_BYTE	 0x81 /* of length follows */

static const struct curve curves[] = {
	{ KEYWAY_KEY_P256,
	  NID_X9_62_prime256v1,
	  32,
	  { "\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07", 10 } },
	{ KEYWAY_KEY_P384, NID_secp384r1, 48, { "\x06\x05\x2b\x81\x04\x00\x22", 7 } },
	{ KEYWAY_KEY_P521, NID_secp521r1, 66, { "\x06\x05\x2b\x81\x04\x00\x23", 7 } },
};

const CK_ATTRIBUTE_TYPE rsa_attributes[KW_KEY_FIELDS] = {
	CKA_MODULUS, CKA_PUBLIC_EXPONENT, CKA_PRIVATE_EXPONENT, CKA_PRIME_1,
	CKA_PRIME_2, CKA_EXPONENT_1,	  CKA_EXPONENT_2,	CKA_COEFFICIENT,
};

const struct curve *curve_of(struct attributes list)
{
	struct keyway_field given = attribute_bytes(list, CKA_EC_PARAMS);

	for (size_t i = 0; i < ARRAY_SIZE(curves); i++)
		if (given.length == curves[i].parameters.length &&
		    !memcmp(given.data, curves[i].parameters.data, given.length))
			return &curves[i];
	return NULL;
}

/* Writes what comes before x in the DER form, and returns its length. */
static size_t point_prefix(const struct curve *curve, uint8_t *out)
{
	size_t length = 1 + 2 * curve->size, used = 0;

	out[used++] = DER_OCTET_STRING;
	if (length >= 0x80)
		out[used++] = DER_ONE_BYTE;
	out[used++] = length;
	out[used++] = POINT_CONVERSION_UNCOMPRESSED;
	return used;
}

struct keyway_field point_unwrap(const struct curve *curve, struct keyway_field point)
{
	uint8_t prefix[4];
	size_t whole = point_prefix(curve, prefix), given = point.length - 2 * curve->size;

	if ((given != 1 && given != whole) || memcmp(point.data, prefix + whole - given, given))
		return (struct keyway_field){};
	return (struct keyway_field){ (const uint8_t *)point.data + given, 2 * curve->size };
}

void draft_set_point(struct draft *draft, const struct curve *curve, const void *xy, uint8_t *room)
{
	size_t used = point_prefix(curve, room);

	memcpy(room + used, xy, 2 * curve->size);
	draft_set(draft, CKA_EC_POINT, room, used + 2 * curve->size);
}

static struct keyway_field number_of(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	return without_leading_zeros(attribute_bytes(list, type));
}

size_t modulus_bits(struct attributes list)
{
	return number_bits(attribute_bytes(list, CKA_MODULUS));
}

size_t fields_of(struct attributes list, enum keyway_key_type *type, struct keyway_field *fields)
{
	const struct curve *curve = curve_of(list);

	if (schema_shape(list) & SHAPE_RSA) {
		*type = KEYWAY_KEY_RSA;
		for (size_t i = 0; i < KW_KEY_FIELDS; i++)
			fields[i] = number_of(list, rsa_attributes[i]);
		return KW_KEY_FIELDS;
	}
	*type = curve ? curve->type : 0;
	if (!curve)
		return 0;
	fields[KEYWAY_EC_PRIVATE] = number_of(list, CKA_VALUE);
	fields[KEYWAY_EC_POINT] = point_unwrap(curve, attribute_bytes(list, CKA_EC_POINT));
	return KEYWAY_EC_POINT + 1;
}

static bool is_odd(struct keyway_field number)
{
	return number.length && ((const uint8_t *)number.data)[number.length - 1] & 1;
}

static CK_RV check_rsa(struct attributes list)
{
	struct keyway_field n = number_of(list, CKA_MODULUS);
	struct keyway_field e = number_of(list, CKA_PUBLIC_EXPONENT);
	size_t bits = modulus_bits(list);

	if (bits < KW_RSA_MIN_BITS || bits > KW_RSA_MAX_BITS)
		return report(CKR_ATTRIBUTE_VALUE_INVALID, "an RSA key has %d to %d bits, not %zu",
			      KW_RSA_MIN_BITS, KW_RSA_MAX_BITS, bits);
	if (!is_odd(n) || !is_odd(e) || (e.length == 1 && *(const uint8_t *)e.data == 1))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	for (size_t i = 0; i < KW_KEY_FIELDS; i++)
		if (number_of(list, rsa_attributes[i]).length > n.length)
			return CKR_ATTRIBUTE_VALUE_INVALID;
	if (schema_shape(list) == SHAPE_RSA_PRIVATE &&
	    !number_of(list, CKA_PRIVATE_EXPONENT).length)
		return CKR_ATTRIBUTE_VALUE_INVALID;
	return CKR_OK;
}

static bool is_on_curve(const EC_GROUP *group, struct keyway_field xy)
{
	EC_POINT *point = EC_POINT_new(group);
	bool good = point && xy.length &&
		    EC_POINT_oct2point(group, point, (const uint8_t *)xy.data - 1, xy.length + 1,
				       NULL);

	EC_POINT_free(point);
	return good;
}

static bool is_scalar(const EC_GROUP *group, struct keyway_field number)
{
	BIGNUM *scalar = BN_bin2bn(number.data, number.length, NULL);
	bool good = scalar && !BN_is_zero(scalar) && BN_cmp(scalar, EC_GROUP_get0_order(group)) < 0;

	BN_clear_free(scalar);
	return good;
}

static CK_RV check_ec(struct attributes list)
{
	const struct curve *curve = curve_of(list);
	EC_GROUP *group;
	bool good = true;

	if (!curve)
		return CKR_CURVE_NOT_SUPPORTED;
	group = EC_GROUP_new_by_curve_name_ex(software_context(), NULL, curve->nid);
	if (!group)
		return CKR_HOST_MEMORY;
	ERR_set_mark();
	if (attribute_find(list, CKA_EC_POINT))
		good = is_on_curve(group, point_unwrap(curve, attribute_bytes(list, CKA_EC_POINT)));
	if (good && attribute_find(list, CKA_VALUE))
		good = is_scalar(group, number_of(list, CKA_VALUE));
	ERR_pop_to_mark();
	EC_GROUP_free(group);
	return good ? CKR_OK : CKR_ATTRIBUTE_VALUE_INVALID;
}

CK_RV numbers_check(struct attributes list)
{
	return schema_shape(list) & SHAPE_RSA ? check_rsa(list) : check_ec(list);
}
