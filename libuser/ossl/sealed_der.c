// SPDX-License-Identifier: BSD-2-Clause
#include <endian.h>
#include <openssl/err.h>
#include <stdbool.h>
#include <string.h>

#include "curve.h"
#include "sealed_der.h"
#include "uapi/keyway_sealed.h"

PKCS8_PRIV_KEY_INFO *sealed_der_wrap(const void *blob, size_t length)
{
	struct keyway_sealed_info info;
	PKCS8_PRIV_KEY_INFO *wrapper;
	const struct kw_key_info *type;
	unsigned char *copy;
	ASN1_OBJECT *algorithm, *curve;
	int parameter;

	if (keyway_sealed_inspect(blob, length, &info))
		return NULL;
	type = kw_key_info(info.type);
	curve = type->family == KW_FAMILY_EC ? OBJ_nid2obj(curve_nid(type)) : NULL;
	parameter = type->type == KW_KEY_RSA ? V_ASN1_NULL : V_ASN1_UNDEF;
	algorithm = type->oid ? OBJ_txt2obj(type->oid, true) : NULL;
	wrapper = PKCS8_PRIV_KEY_INFO_new();
	copy = OPENSSL_memdup(blob, length);
	if (algorithm && wrapper && copy &&
	    PKCS8_pkey_set0(wrapper, algorithm, 0, curve ? V_ASN1_OBJECT : parameter, curve, copy,
			    length))
		return wrapper;
	ASN1_OBJECT_free(algorithm);
	OPENSSL_free(copy);
	PKCS8_PRIV_KEY_INFO_free(wrapper);
	return NULL;
}

static size_t take_blob(const void *data, size_t length, uint8_t blob[KEYWAY_SEALED_MAX])
{
	uint32_t magic = htole32(KW_SEALED_MAGIC);

	if (length < sizeof(magic) || length > KEYWAY_SEALED_MAX ||
	    memcmp(data, &magic, sizeof(magic)))
		return 0;
	memcpy(blob, data, length);
	return length;
}

/* The ordinary keys of these algorithms are DER, which never begins as a blob does. */
static bool is_sealable(const ASN1_OBJECT *algorithm)
{
	char oid[64];

	if (OBJ_obj2txt(oid, sizeof(oid), algorithm, true) <= 0)
		return false;
	kw_for_each(type, kw_key_types)
		if (type->oid && !strcmp(oid, type->oid))
			return true;
	return false;
}

size_t sealed_der_unwrap(const void *der, size_t length, uint8_t blob[KEYWAY_SEALED_MAX])
{
	uint32_t magic = htole32(KW_SEALED_MAGIC);
	const unsigned char *next = der, *data;
	size_t found = take_blob(der, length, blob);
	PKCS8_PRIV_KEY_INFO *wrapper;
	const ASN1_OBJECT *algorithm;
	int size;

	/* Parsing would make one more copy of every ordinary key. */
	if (found || !memmem(der, length, &magic, sizeof(magic)))
		return found;
	ERR_set_mark();
	wrapper = d2i_PKCS8_PRIV_KEY_INFO(NULL, &next, length);
	ERR_pop_to_mark();
	if (wrapper && PKCS8_pkey_get0(&algorithm, &data, &size, NULL, wrapper) &&
	    is_sealable(algorithm))
		found = take_blob(data, size, blob);
	PKCS8_PRIV_KEY_INFO_free(wrapper);
	return found;
}
