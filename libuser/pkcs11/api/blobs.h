/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions of base/blobs.h. */
#ifndef KEYWAY_PKCS11_API_BLOBS_H
#define KEYWAY_PKCS11_API_BLOBS_H

#include "base/blobs.h"

CK_RV blob_put(CK_SESSION_HANDLE session, const void *blob, CK_ULONG length, CK_ATTRIBUTE *items,
	       CK_ULONG count);
CK_RV blob_get(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key, void *blob, CK_ULONG *length);

#endif /* KEYWAY_PKCS11_API_BLOBS_H */
