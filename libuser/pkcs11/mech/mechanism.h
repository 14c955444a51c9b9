/* SPDX-License-Identifier: BSD-2-Clause */
/* The mechanisms that the token offers, in all of the families. */
#ifndef KEYWAY_PKCS11_MECHANISM_H
#define KEYWAY_PKCS11_MECHANISM_H

#include "family.h"

/* NULL if there is none. */
const struct mechanism *mechanism_find(CK_MECHANISM_TYPE type, const struct family **family);
/* Returns how many there are. @list may be NULL. */
size_t mechanism_list(CK_MECHANISM_TYPE *list);

#endif /* KEYWAY_PKCS11_MECHANISM_H */
