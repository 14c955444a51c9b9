// SPDX-License-Identifier: GPL-2.0
#include "object.h"

#include <openssl/objects.h>
#include <stdio.h>

#include "selftests/device/lib/oracle.h"

struct attributes without(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	for (CK_ULONG i = 0; i < list.count; i++)
		if (list.at[i].type == type)
			list.at[i] = list.at[--list.count];
	return list;
}

struct attributes merged(struct attributes list, struct attributes changes)
{
	for (CK_ULONG i = 0; i < changes.count; i++) {
		list = without(list, changes.at[i].type);
		MUST(list.count < ARRAY_SIZE(list.at));
		list.at[list.count++] = changes.at[i];
	}
	return list;
}

CK_ATTRIBUTE octets(CK_ATTRIBUTE_TYPE type, struct bytes value)
{
	return (CK_ATTRIBUTE){ type, value.data, value.length };
}

CK_ATTRIBUTE yes(CK_ATTRIBUTE_TYPE type)
{
	return octets(type, bytes_filled(sizeof(CK_BBOOL), CK_TRUE));
}

CK_ATTRIBUTE no(CK_ATTRIBUTE_TYPE type)
{
	return octets(type, bytes_filled(sizeof(CK_BBOOL), CK_FALSE));
}

CK_ATTRIBUTE number(CK_ATTRIBUTE_TYPE type, CK_ULONG value)
{
	return octets(type, bytes_copy(&value, sizeof(value)));
}

CK_ATTRIBUTE string(CK_ATTRIBUTE_TYPE type, const char *value)
{
	return octets(type, bytes_copy(value, strlen(value)));
}

struct attributes data_object(const char *label)
{
	return ATTRIBUTES(number(CKA_CLASS, CKO_DATA), no(CKA_PRIVATE), string(CKA_LABEL, label),
			  octets(CKA_VALUE, bytes_random(40)));
}

struct attributes certificate_object(const char *label)
{
	return WITH(data_object(label), number(CKA_CLASS, CKO_CERTIFICATE),
		    number(CKA_CERTIFICATE_TYPE, CKC_X_509),
		    octets(CKA_SUBJECT, bytes_hex("3000")));
}

static struct attributes key_object(CK_OBJECT_CLASS kind, CK_KEY_TYPE type)
{
	return ATTRIBUTES(number(CKA_CLASS, kind), number(CKA_KEY_TYPE, type), no(CKA_PRIVATE));
}

struct attributes secret_key(struct bytes value)
{
	return WITH(key_object(CKO_SECRET_KEY, CKK_AES), octets(CKA_VALUE, value), yes(CKA_ENCRYPT),
		    yes(CKA_DECRYPT));
}

enum kw_key_type nth_curve(size_t n)
{
	kw_for_each(key, kw_key_types)
		if (key->family == KW_FAMILY_EC && !n--)
			return key->type;
	return 0;
}

struct bytes curve_name(enum kw_key_type type)
{
	struct bytes der = {};

	der.length = i2d_ASN1_OBJECT(OBJ_nid2obj(EC_GROUP_get_curve_name(curve_group(type))),
				     &der.data);
	return der;
}

struct bytes encoded_point(struct bytes point)
{
	struct bytes uncompressed = bytes_join(bytes_hex("04"), point), der = {};
	ASN1_OCTET_STRING *wrapped = ASN1_OCTET_STRING_new();

	MUST(ASN1_OCTET_STRING_set(wrapped, uncompressed.data, (int)uncompressed.length));
	der.length = i2d_ASN1_OCTET_STRING(wrapped, &der.data);
	return der;
}

static struct attributes rsa_object(CK_OBJECT_CLASS kind, struct key key)
{
	static const CK_ATTRIBUTE_TYPE types[KW_KEY_FIELDS] = {
		CKA_MODULUS, CKA_PUBLIC_EXPONENT, CKA_PRIVATE_EXPONENT, CKA_PRIME_1,
		CKA_PRIME_2, CKA_EXPONENT_1,	  CKA_EXPONENT_2,	CKA_COEFFICIENT,
	};
	struct attributes list = key_object(kind, CKK_RSA);

	for (int i = 0; i < KW_KEY_FIELDS && key.field[i].length; i++)
		list.at[list.count++] = octets(types[i], key.field[i]);
	return list;
}

struct attributes private_key(const struct key *key)
{
	if (key->type == KW_KEY_RSA)
		return WITH(rsa_object(CKO_PRIVATE_KEY, *key), yes(CKA_SIGN), yes(CKA_DECRYPT),
			    yes(CKA_UNWRAP));
	return WITH(key_object(CKO_PRIVATE_KEY, CKK_EC), yes(CKA_SIGN), yes(CKA_DERIVE),
		    octets(CKA_EC_PARAMS, curve_name(key->type)),
		    octets(CKA_VALUE, key->field[KW_EC_PRIVATE]));
}

struct attributes public_key(const struct key *key)
{
	if (key->type == KW_KEY_RSA)
		return WITH(rsa_object(CKO_PUBLIC_KEY, key_up_to(*key, KW_RSA_D)), yes(CKA_VERIFY),
			    yes(CKA_ENCRYPT), yes(CKA_WRAP));
	return WITH(key_object(CKO_PUBLIC_KEY, CKK_EC), yes(CKA_VERIFY),
		    octets(CKA_EC_PARAMS, curve_name(key->type)),
		    octets(CKA_EC_POINT, encoded_point(oracle_public(key))));
}

struct attributes on_token(struct attributes list)
{
	return WITH(list, yes(CKA_TOKEN), yes(CKA_PRIVATE));
}

CK_OBJECT_HANDLE create(CK_SESSION_HANDLE session, struct attributes list)
{
	CK_OBJECT_HANDLE object;

	MUST_OK(p11->C_CreateObject(session, list.at, list.count, &object));
	MUST(object != CK_INVALID_HANDLE);
	return object;
}

CK_RV try_create(CK_SESSION_HANDLE session, struct attributes list)
{
	CK_OBJECT_HANDLE object;

	return p11->C_CreateObject(session, list.at, list.count, &object);
}

CK_RV try_set(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, struct attributes list)
{
	return p11->C_SetAttributeValue(session, object, list.at, list.count);
}

CK_RV try_copy(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, struct attributes list,
	       CK_OBJECT_HANDLE *copy)
{
	return p11->C_CopyObject(session, object, list.count ? list.at : NULL, list.count, copy);
}

CK_RV try_read(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type)
{
	struct bytes room = bytes_zero(4096);
	CK_ATTRIBUTE attribute = octets(type, room);
	CK_RV rv = p11->C_GetAttributeValue(session, object, &attribute, 1);

	MUST(!rv || all_bytes_are(room.data, room.length, 0));
	return rv;
}

struct bytes value_of(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type)
{
	CK_ATTRIBUTE attribute = { .type = type };
	CK_RV rv = p11->C_GetAttributeValue(session, object, &attribute, 1);

	if (rv)
		die("reading attribute %#lx gave %#lx", type, rv);
	attribute.pValue = bytes_zero(attribute.ulValueLen).data;
	MUST_OK(p11->C_GetAttributeValue(session, object, &attribute, 1));
	return (struct bytes){ attribute.pValue, attribute.ulValueLen };
}

bool has(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, struct attributes list)
{
	for (const CK_ATTRIBUTE *wanted = list.at; wanted < list.at + list.count; wanted++) {
		if (!bytes_equal(value_of(session, object, wanted->type),
				 (struct bytes){ wanted->pValue, wanted->ulValueLen })) {
			fprintf(stderr, "# attribute %#lx differs\n", wanted->type);
			return false;
		}
	}
	return true;
}

static CK_ULONG search(CK_SESSION_HANDLE session, struct attributes list, CK_OBJECT_HANDLE *last)
{
	CK_OBJECT_HANDLE found[7];
	CK_ULONG total = 0, count;

	MUST_OK(p11->C_FindObjectsInit(session, list.count ? list.at : NULL, list.count));
	do {
		MUST_OK(p11->C_FindObjects(session, found, ARRAY_SIZE(found), &count));
		if (count)
			*last = found[count - 1];
		total += count;
	} while (count);
	MUST_OK(p11->C_FindObjectsFinal(session));
	return total;
}

CK_ULONG count_matches(CK_SESSION_HANDLE session, struct attributes list)
{
	CK_OBJECT_HANDLE last;

	return search(session, list, &last);
}

CK_OBJECT_HANDLE only_match(CK_SESSION_HANDLE session, struct attributes list)
{
	CK_OBJECT_HANDLE object = CK_INVALID_HANDLE;

	MUST(search(session, list, &object) == 1);
	return object;
}
