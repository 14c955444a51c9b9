// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/objects.h>
#include <stdbool.h>
#include <string.h>

#include "curve.h"

/* libcrypto takes its own name in any case, and NIST's only as NIST writes it. */
const struct kw_key_info *curve_by_name(const char *name)
{
	kw_for_each(curve, kw_key_types)
		if (curve->family == KW_FAMILY_EC &&
		    (!OPENSSL_strcasecmp(name, curve->openssl_group) ||
		     !strcmp(name, curve->title)))
			return curve;
	return NULL;
}

/* A curve's OID is short, so DER puts only a tag and one byte of length before it. */
static bool has_oid(const struct kw_key_info *curve, const uint8_t *der, size_t length)
{
	const ASN1_OBJECT *oid = OBJ_nid2obj(curve_nid(curve));
	size_t size = OBJ_length(oid);

	return length == 2 + size && der[0] == V_ASN1_OBJECT && der[1] == size &&
	       !memcmp(der + 2, OBJ_get0_data(oid), size);
}

const struct kw_key_info *curve_by_oid(struct keyway_field der)
{
	kw_for_each(curve, kw_key_types)
		if (curve->family == KW_FAMILY_EC && has_oid(curve, der.data, der.length))
			return curve;
	return NULL;
}

int curve_nid(const struct kw_key_info *curve)
{
	return OBJ_sn2nid(curve->openssl_group);
}
