/* SPDX-License-Identifier: BSD-2-Clause */
/* A key's size and values: between PKCS #11's attributes and libkeyway's fields. */
#ifndef KEYWAY_PKCS11_KEY_VALUES_H
#define KEYWAY_PKCS11_KEY_VALUES_H

#include "libuser/base/fields.h"
#include "key_types.h"

bool secret_size_fits(struct attributes list, size_t size);
size_t modulus_bits(struct attributes list);
bool modulus_bits_fit(CK_ULONG bits);

/* The public value out of a point, uncompressed if it has a y, which may be in a DER string. Empty if it is not one. */
struct keyway_field point_unwrap(const struct kw_key_info *curve, struct keyway_field point);

/* Fills in as many fields as the @type has. */
void fields_of(struct attributes list, const struct kw_key_info *type, struct keyway_field *fields);
/* The reverse, for the fields whose bits are in @wanted. Empty ones are left out. */
void draft_set_fields(struct draft *draft, const struct kw_key_info *type,
		      const struct keyway_field *fields, unsigned int wanted);
/* Adds the sizes that follow from a key's values, and puts its point in the standard's form. */
void draft_complete_key(struct draft *draft);

/* Checks what can be checked quickly, and with no card, of a key that a caller has given. */
CK_RV key_values_check(struct attributes list);

#endif /* KEYWAY_PKCS11_KEY_VALUES_H */
