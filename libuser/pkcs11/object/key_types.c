// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include <openssl/objects.h>

#include "key_types.h"
#include "libuser/ossl/curve.h"

#define NO_TYPE ((CK_KEY_TYPE)-1)

/* In DER. The standard lets a caller name these curves in either way. */
#define OID_1_3_101(last)	"\x06\x03\x2b\x65" last
#define PRINTABLE(length, text) "\x13" length text

static const struct name {
	enum kw_key_type type;
	CK_KEY_TYPE key_type;
	CK_ULONG parameter_set;
	const char *curve[2];
} names[] = {
	{ KW_KEY_RSA, .key_type = CKK_RSA },
	{ KW_KEY_RSA_PSS, .key_type = CKK_RSA },
	{ KW_KEY_AES, .key_type = CKK_AES },
	{ KW_KEY_ED25519, CKK_EC_EDWARDS,
	  .curve = { OID_1_3_101("\x70"), PRINTABLE("\x0c", "edwards25519") } },
	{ KW_KEY_X25519, CKK_EC_MONTGOMERY,
	  .curve = { OID_1_3_101("\x6e"), PRINTABLE("\x0a", "curve25519") } },
	{ KW_KEY_ML_DSA_44, CKK_ML_DSA, .parameter_set = CKP_ML_DSA_44 },
	{ KW_KEY_ML_DSA_65, CKK_ML_DSA, .parameter_set = CKP_ML_DSA_65 },
	{ KW_KEY_ML_DSA_87, CKK_ML_DSA, .parameter_set = CKP_ML_DSA_87 },
	{ KW_KEY_ML_KEM_768, CKK_ML_KEM, .parameter_set = CKP_ML_KEM_768 },
	{ KW_KEY_ML_KEM_1024, CKK_ML_KEM, .parameter_set = CKP_ML_KEM_1024 },
};

static bool is_named(const struct name *name, struct attributes list)
{
	struct keyway_field curve = attribute_bytes(list, CKA_EC_PARAMS);

	if (name->parameter_set)
		return name->parameter_set == attribute_number(list, CKA_PARAMETER_SET);
	kw_for_each(der, name->curve)
		if (!*der ||
		    (curve.length == strlen(*der) && !memcmp(curve.data, *der, curve.length)))
			return true;
	return false;
}

const struct kw_key_info *key_type_of(struct attributes list)
{
	CK_KEY_TYPE key_type = attribute_number(list, CKA_KEY_TYPE);

	if (key_type == CKK_EC)
		return curve_by_oid(attribute_bytes(list, CKA_EC_PARAMS));
	kw_for_each(name, names)
		if (name->key_type == key_type && is_named(name, list))
			return kw_key_info(name->type);
	return NULL;
}

CK_RV key_type_unknown(struct attributes list)
{
	return schema_shape(list) & SHAPE_ML ? CKR_PARAMETER_SET_NOT_SUPPORTED :
					       CKR_CURVE_NOT_SUPPORTED;
}

static const struct name *name_of(const struct kw_key_info *type)
{
	static const struct name any_curve = { .key_type = CKK_EC }, none = { .key_type = NO_TYPE };

	kw_for_each(name, names)
		if (name->type == type->type)
			return name;
	return type->family == KW_FAMILY_EC ? &any_curve : &none;
}

bool draft_set_key_type(struct draft *draft, const struct kw_key_info *type)
{
	const struct name *name = name_of(type);
	uint8_t *end = draft->curve;

	draft_set_number(draft, CKA_KEY_TYPE, name->key_type);
	if (name->parameter_set)
		draft_set_number(draft, CKA_PARAMETER_SET, name->parameter_set);
	else if (name->curve[0])
		draft_set(draft, CKA_EC_PARAMS, name->curve[0], strlen(name->curve[0]));
	else if (name->key_type == CKK_EC)
		draft_set(draft, CKA_EC_PARAMS, draft->curve,
			  i2d_ASN1_OBJECT(OBJ_nid2obj(curve_nid(type)), &end));
	return name->key_type != NO_TYPE;
}

static void widen_range(CK_MECHANISM_INFO *info, CK_ULONG least, CK_ULONG most)
{
	info->ulMinKeySize = MIN(info->ulMinKeySize ?: least, least);
	info->ulMaxKeySize = MAX(info->ulMaxKeySize, most);
}

/* The standard counts AES keys and post-quantum public keys in bytes, and the others in bits. */
void key_size_range(CK_KEY_TYPE type, CK_MECHANISM_INFO *info)
{
	if (type == CKK_GENERIC_SECRET)
		widen_range(info, 8, 8 * SECRET_MAX_SIZE);
	kw_for_each(key, kw_key_types) {
		const struct name *name = name_of(key);

		if (type == NO_TYPE || name->key_type != type)
			continue;
		if (type == CKK_AES)
			widen_range(info, key->min_bits / 8, key->max_bits / 8);
		else if (name->parameter_set)
			widen_range(info, key->public_bytes, key->public_bytes);
		else if (name->curve[0])
			widen_range(info, 255, 255);
		else
			widen_range(info, key->min_bits, key->max_bits);
	}
}
