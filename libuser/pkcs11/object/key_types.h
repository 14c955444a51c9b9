/* SPDX-License-Identifier: BSD-2-Clause */
/* The standard's names for the types of key in the table of algorithms. */
#ifndef KEYWAY_PKCS11_KEY_TYPES_H
#define KEYWAY_PKCS11_KEY_TYPES_H

#include "schema.h"

#define SECRET_MAX_SIZE 1024

/* The row of a public, private or AES key. NULL for any other object, or a curve that has none. */
const struct kw_key_info *key_type_of(struct attributes list);
/* The error for a key that has no row. */
CK_RV key_type_unknown(struct attributes list);
/* Sets CKA_KEY_TYPE, and the curve or parameter set. False if the token has no such keys. */
bool draft_set_key_type(struct draft *draft, const struct kw_key_info *type);
/* Sets the least and greatest size of such keys, in the standard's unit for them. */
void key_size_range(CK_KEY_TYPE type, CK_MECHANISM_INFO *info);

#endif /* KEYWAY_PKCS11_KEY_TYPES_H */
