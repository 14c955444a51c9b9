// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "pkey.h"

static bool is_of_type(const EVP_PKEY *pkey, const struct kw_key_info *type)
{
	int bits = EVP_PKEY_get_bits(pkey);
	char group[64];

	if (!type->openssl_type || !EVP_PKEY_is_a(pkey, type->openssl_type))
		return false;
	if (type->openssl_group)
		return EVP_PKEY_get_group_name(pkey, group, sizeof(group), NULL) &&
		       !strcmp(group, type->openssl_group);
	return kw_key_is_string_pair(type) || (bits >= type->min_bits && bits <= type->max_bits);
}

enum keyway_key_type pkey_type(const EVP_PKEY *pkey)
{
	kw_for_each(type, kw_key_types)
		if (type->uses && is_of_type(pkey, type))
			return type->type;
	return 0;
}

int key_fields_from_pkey(const EVP_PKEY *pkey, struct key_fields *fields)
{
	const struct kw_key_info *type = kw_key_info(pkey_type(pkey));
	struct field_query query;

	if (!type)
		return -EOPNOTSUPP;
	field_query_start(&query, type, ALL_FIELDS, type->private_bytes ?: type->max_bits / 8,
			  fields->bytes);
	if (!EVP_PKEY_get_params(pkey, query.params))
		return -EINVAL;
	fields->type = type->type;
	fields->count = field_query_finish(&query, fields->field);
	for (size_t i = 0; !type->private_bytes && i < fields->count; i++)
		fields->field[i] = without_leading_zeros(fields->field[i]);
	return 0;
}

EVP_PKEY *pkey_from_public_fields(enum keyway_key_type type, const struct keyway_field field[2])
{
	const struct kw_key_info *info = kw_key_info(type);
	struct public_params public;
	EVP_PKEY_CTX *context;
	EVP_PKEY *pkey = NULL;

	if (!info || !params_from_public_fields(&public, info, field))
		return NULL;
	context = EVP_PKEY_CTX_new_from_name(NULL, info->openssl_type, NULL);
	if (context && EVP_PKEY_fromdata_init(context) > 0)
		EVP_PKEY_fromdata(context, &pkey, EVP_PKEY_PUBLIC_KEY, public.params);
	EVP_PKEY_CTX_free(context);
	return pkey;
}

/* Built by hand, since libcrypto may be older than the algorithm. */
static X509_PUBKEY *spki_from_string(const struct kw_key_info *info, struct keyway_field public)
{
	uint8_t *copy = OPENSSL_memdup(public.data, public.length);
	ASN1_OBJECT *algorithm = OBJ_txt2obj(info->oid, true);
	X509_PUBKEY *spki = X509_PUBKEY_new();

	if (copy && algorithm && spki &&
	    X509_PUBKEY_set0_param(spki, algorithm, V_ASN1_UNDEF, NULL, copy, public.length))
		return spki;
	X509_PUBKEY_free(spki);
	ASN1_OBJECT_free(algorithm);
	OPENSSL_free(copy);
	return NULL;
}

X509_PUBKEY *spki_from_public_fields(enum keyway_key_type type, const struct keyway_field field[2])
{
	X509_PUBKEY *spki = NULL;
	EVP_PKEY *pkey;

	if (kw_key_is_string_pair(kw_key_info(type)))
		return spki_from_string(kw_key_info(type), field[KEYWAY_STRING_PUBLIC]);
	pkey = pkey_from_public_fields(type, field);
	if (pkey)
		X509_PUBKEY_set(&spki, pkey);
	EVP_PKEY_free(pkey);
	return spki;
}
