/* SPDX-License-Identifier: BSD-2-Clause */
/* The mechanisms that the token offers. */
#ifndef KEYWAY_PKCS11_MECHANISM_H
#define KEYWAY_PKCS11_MECHANISM_H

#include "base/cryptoki.h"

#define NO_KEY ((CK_KEY_TYPE)-1)

struct mechanism {
	CK_MECHANISM_TYPE type;
	CK_FLAGS flags;
	CK_KEY_TYPE key_type;
	enum keyway_hash hash;	   /* of the input, before anything else */
	enum keyway_scheme scheme; /* RSA's */
};

/* Finds a caller's mechanism, if it has the CKF_* flag of the @purpose. */
CK_RV mechanism_find(const CK_MECHANISM *given, CK_FLAGS purpose, const struct mechanism **found);
/* Copies a mechanism's parameter, which must have exactly that size. */
CK_RV mechanism_parameter(const CK_MECHANISM *given, void *out, size_t size);
/* KEYWAY_HASH_NONE unless @type is a digest's mechanism. */
enum keyway_hash mechanism_hash(CK_MECHANISM_TYPE type);

#endif /* KEYWAY_PKCS11_MECHANISM_H */
