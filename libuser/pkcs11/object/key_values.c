// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include <openssl/ec.h>
#include <openssl/err.h>

#include "base/cpu.h"
#include "key_values.h"
#include "libuser/ossl/curve.h"

#define DER_OCTET_STRING 0x04
#define DER_ONE_BYTE	 0x81 /* of length follows */

#define NO_ATTRIBUTE ((CK_ATTRIBUTE_TYPE)-1)

static CK_ATTRIBUTE_TYPE attribute_for(enum shape shape, size_t field)
{
	static const CK_ATTRIBUTE_TYPE rsa[] = {
		CKA_MODULUS, CKA_PUBLIC_EXPONENT, CKA_PRIVATE_EXPONENT, CKA_PRIME_1,
		CKA_PRIME_2, CKA_EXPONENT_1,	  CKA_EXPONENT_2,	CKA_COEFFICIENT,
	};
	static const CK_ATTRIBUTE_TYPE ml_private[KW_KEY_FIELDS] = { CKA_SEED, NO_ATTRIBUTE,
								     CKA_VALUE };

	if (shape & SHAPE_RSA)
		return rsa[field];
	if (shape & SHAPE_EC)
		return field == KEYWAY_EC_POINT ? CKA_EC_POINT : CKA_VALUE;
	if (shape == SHAPE_ML_PRIVATE)
		return ml_private[field];
	return field == (shape == SHAPE_SECRET ? KEYWAY_STRING_PRIVATE : KEYWAY_STRING_PUBLIC) ?
		       CKA_VALUE :
		       NO_ATTRIBUTE;
}

bool secret_size_fits(struct attributes list, size_t size)
{
	if (attribute_number(list, CKA_KEY_TYPE) == CKK_AES)
		return kw_cipher_takes_key(kw_cipher_info(KW_OP_AES_CBC), size);
	return size >= 1 && size <= SECRET_MAX_SIZE;
}

size_t modulus_bits(struct attributes list)
{
	return number_bits(attribute_bytes(list, CKA_MODULUS));
}

bool modulus_bits_fit(CK_ULONG bits)
{
	const struct kw_key_info *rsa = kw_key_info(KW_KEY_RSA);

	return bits >= rsa->min_bits && bits <= rsa->max_bits;
}

/* Writes what comes before the public value in the DER form, and returns its length. */
static size_t point_prefix(const struct kw_key_info *curve, uint8_t *out)
{
	bool has_y = curve->family == KW_FAMILY_EC;
	size_t length = has_y + curve->public_bytes, used = 0;

	out[used++] = DER_OCTET_STRING;
	if (length >= 0x80)
		out[used++] = DER_ONE_BYTE;
	out[used++] = length;
	if (has_y)
		out[used++] = POINT_CONVERSION_UNCOMPRESSED;
	return used;
}

struct keyway_field point_unwrap(const struct kw_key_info *curve, struct keyway_field point)
{
	uint8_t prefix[4];
	size_t whole = point_prefix(curve, prefix), given = point.length - curve->public_bytes;
	size_t raw = curve->family == KW_FAMILY_EC;

	if ((given != raw && given != whole) || memcmp(point.data, prefix + whole - given, given))
		return (struct keyway_field){};
	return BYTES((const uint8_t *)point.data + given, curve->public_bytes);
}

void fields_of(struct attributes list, const struct kw_key_info *type, struct keyway_field *fields)
{
	bool numbers = type->family == KW_FAMILY_RSA || type->family == KW_FAMILY_EC;

	for (size_t i = 0; i < type->fields; i++) {
		CK_ATTRIBUTE_TYPE name = attribute_for(schema_shape(list), i);

		fields[i] = attribute_bytes(list, name);
		if (name == CKA_EC_POINT)
			fields[i] = point_unwrap(type, fields[i]);
		else if (numbers)
			fields[i] = without_leading_zeros(fields[i]);
	}
	if (type->expanded_bytes && fields[KEYWAY_STRING_PRIVATE].length)
		fields[KEYWAY_STRING_EXPANDED].length = 0;
}

/* @xy may be in the draft's own room already. */
static void set_point(struct draft *draft, const struct kw_key_info *curve, struct keyway_field xy)
{
	size_t used = point_prefix(curve, draft->point);

	memmove(draft->point + used, xy.data, xy.length);
	draft_set(draft, CKA_EC_POINT, draft->point, used + xy.length);
}

void draft_set_fields(struct draft *draft, const struct kw_key_info *type,
		      const struct keyway_field *fields, unsigned int wanted)
{
	for (size_t i = 0; i < type->fields; i++) {
		CK_ATTRIBUTE_TYPE name = attribute_for(schema_shape(draft->list), i);

		if (!(wanted & 1U << i) || !fields[i].length || name == NO_ATTRIBUTE)
			continue;
		if (name == CKA_EC_POINT)
			set_point(draft, type, fields[i]);
		else
			draft_set(draft, name, fields[i].data, fields[i].length);
	}
}

void draft_complete_key(struct draft *draft)
{
	const struct kw_key_info *type = key_type_of(draft->list);
	struct keyway_field fields[KW_KEY_FIELDS];
	enum shape shape = schema_shape(draft->list);

	if (shape == SHAPE_SECRET) {
		if (attribute_find(draft->list, CKA_VALUE))
			draft_set_number(draft, CKA_VALUE_LEN,
					 attribute_bytes(draft->list, CKA_VALUE).length);
	} else if (shape & SHAPE_RSA) {
		draft_set_number(draft, CKA_MODULUS_BITS, modulus_bits(draft->list));
	} else if (type) {
		fields_of(draft->list, type, fields);
		draft_set_fields(draft, type, fields, type->public_fields);
	}
}

static bool is_odd(struct keyway_field number)
{
	return number.length && ((const uint8_t *)number.data)[number.length - 1] & 1;
}

static CK_RV check_rsa(struct attributes list, const struct kw_key_info *rsa,
		       const struct keyway_field *fields)
{
	struct keyway_field n = fields[KEYWAY_RSA_N], e = fields[KEYWAY_RSA_E];

	if (!modulus_bits_fit(number_bits(n)))
		return report(CKR_ATTRIBUTE_VALUE_INVALID, "an RSA key has %d to %d bits, not %zu",
			      rsa->min_bits, rsa->max_bits, number_bits(n));
	if (!is_odd(n) || !is_odd(e) || number_bits(e) == 1)
		return CKR_ATTRIBUTE_VALUE_INVALID;
	for (size_t i = 0; i < rsa->fields; i++)
		if (fields[i].length > n.length)
			return CKR_ATTRIBUTE_VALUE_INVALID;
	if (schema_shape(list) == SHAPE_RSA_PRIVATE && !fields[KEYWAY_RSA_D].length)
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

static CK_RV check_ec(struct attributes list, const struct kw_key_info *curve,
		      const struct keyway_field *fields)
{
	EC_GROUP *group = EC_GROUP_new_by_curve_name_ex(cpu_context(), NULL, curve_nid(curve));
	bool good = true;

	if (!group)
		return CKR_HOST_MEMORY;
	ERR_set_mark();
	if (attribute_find(list, CKA_EC_POINT))
		good = is_on_curve(group, fields[KEYWAY_EC_POINT]);
	if (good && attribute_find(list, CKA_VALUE))
		good = is_scalar(group, fields[KEYWAY_EC_PRIVATE]);
	ERR_pop_to_mark();
	EC_GROUP_free(group);
	return good ? CKR_OK : CKR_ATTRIBUTE_VALUE_INVALID;
}

static CK_RV check_strings(struct attributes list, const struct kw_key_info *type,
			   const struct keyway_field *fields)
{
	size_t private = fields[KEYWAY_STRING_PRIVATE].length,
	       expanded = fields[KEYWAY_STRING_EXPANDED].length;
	bool good = fields[KEYWAY_STRING_PUBLIC].length == type->public_bytes;

	if (schema_shape(list) == SHAPE_ML_PRIVATE && !private &&
	    (!expanded || attribute_true(list, CKA_TOKEN)))
		return report(CKR_TEMPLATE_INCOMPLETE, "an %s key needs its CKA_SEED", type->title);
	if (schema_shape(list) & SHAPE_PRIVATE)
		good = (good || !attribute_find(list, CKA_EC_POINT)) &&
		       (expanded ? expanded == type->expanded_bytes :
				   private == type->private_bytes);
	return good ? CKR_OK : CKR_ATTRIBUTE_VALUE_INVALID;
}

/* A size that the template gave along with the key must be the key's own. */
static CK_RV check_size(struct attributes list, CK_ATTRIBUTE_TYPE type, CK_ULONG size)
{
	if (attribute_find(list, type) && attribute_number(list, type) != size)
		return CKR_TEMPLATE_INCONSISTENT;
	return CKR_OK;
}

CK_RV key_values_check(struct attributes list)
{
	size_t size = attribute_bytes(list, CKA_VALUE).length;
	const struct kw_key_info *type = key_type_of(list);
	struct keyway_field fields[KW_KEY_FIELDS] = {};

	if (schema_shape(list) == SHAPE_SECRET)
		return secret_size_fits(list, size) ? check_size(list, CKA_VALUE_LEN, size) :
						      CKR_ATTRIBUTE_VALUE_INVALID;
	if (!type)
		return key_type_unknown(list);
	fields_of(list, type, fields);
	if (kw_key_is_string_pair(type))
		return check_strings(list, type, fields);
	if (type->family == KW_FAMILY_EC)
		return check_ec(list, type, fields);
	return check_rsa(list, type, fields) ?:
					       check_size(list, CKA_MODULUS_BITS, modulus_bits(list));
}
