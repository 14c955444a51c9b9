// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/objects.h>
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

const struct kw_key_info *curve_by_oid(struct keyway_field der)
{
	uint8_t known[CURVE_OID_MAX];

	kw_for_each(curve, kw_key_types)
		if (curve->family == KW_FAMILY_EC && curve_oid(curve, known).length == der.length &&
		    !memcmp(known, der.data, der.length))
			return curve;
	return NULL;
}

int curve_nid(const struct kw_key_info *curve)
{
	return OBJ_sn2nid(curve->openssl_group);
}

struct keyway_field curve_oid(const struct kw_key_info *curve, uint8_t der[CURVE_OID_MAX])
{
	const ASN1_OBJECT *oid = OBJ_nid2obj(curve_nid(curve));
	uint8_t *end = der;

	if (i2d_ASN1_OBJECT(oid, NULL) <= CURVE_OID_MAX)
		i2d_ASN1_OBJECT(oid, &end);
	return (struct keyway_field){ der, end - der };
}
