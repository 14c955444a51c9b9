/* SPDX-License-Identifier: BSD-2-Clause */
/* A key's numbers: PKCS #11's attributes, and libkeyway's fields. */
#ifndef KEYWAY_PKCS11_KEY_VALUES_H
#define KEYWAY_PKCS11_KEY_VALUES_H

#include "libuser/ossl/pkey.h"
#include "schema.h"

#define RSA_MAX_SIZE  (KW_RSA_MAX_BITS / 8)
#define POINT_MAX_DER (4 + 2 * CURVE_MAX_BYTES)

struct curve {
	enum keyway_key_type type;
	int nid;
	size_t size;
	struct keyway_field parameters; /* as CKA_EC_PARAMS */
};

/* Indexed by enum keyway_rsa_field. */
extern const CK_ATTRIBUTE_TYPE rsa_attributes[KW_KEY_FIELDS];

/* NULL unless CKA_EC_PARAMS names a curve of the card's. */
const struct curve *curve_of(struct attributes list);
/* x and y out of an uncompressed point, which may be in a DER string. Empty if it is not one. */
struct keyway_field point_unwrap(const struct curve *curve, struct keyway_field point);
/* Sets CKA_EC_POINT, using POINT_MAX_DER bytes of @room. */
void draft_set_point(struct draft *draft, const struct curve *curve, const void *xy, uint8_t *room);

size_t modulus_bits(struct attributes list);
/* Fills in KW_KEY_FIELDS fields, and returns how many apply: none for an unknown curve. */
size_t fields_of(struct attributes list, enum keyway_key_type *type, struct keyway_field *fields);
/* Checks what can be checked quickly, and with no card, of a key that a caller has given. */
CK_RV numbers_check(struct attributes list);

#endif /* KEYWAY_PKCS11_KEY_VALUES_H */
