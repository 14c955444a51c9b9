/* SPDX-License-Identifier: BSD-2-Clause */
/* The module's own interface, through which keywayctl moves sealed keys to and from the token. */
#ifndef KEYWAY_PKCS11_BLOBS_H
#define KEYWAY_PKCS11_BLOBS_H

#include "version3.h"

/* Not attributes, or a proxy such as "p11-kit server" would hand blobs to its clients. */
#define BLOBS_INTERFACE "Vendor Keyway blobs"

struct blob_functions {
	CK_VERSION version;
	/* Adds a key with that blob to the token, and any public key. The template names both. */
	CK_RV(*put)
	(CK_SESSION_HANDLE session, const void *blob, CK_ULONG length, CK_ATTRIBUTE *items,
	 CK_ULONG count);
	/* @blob has KEYWAY_SEALED_MAX bytes. */
	CK_RV (*get)(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key, void *blob, CK_ULONG *length);
};

#endif /* KEYWAY_PKCS11_BLOBS_H */
