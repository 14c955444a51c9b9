/* SPDX-License-Identifier: BSD-2-Clause */
/* Random bytes, for the module and for its callers. */
#ifndef KEYWAY_PKCS11_RANDOM_H
#define KEYWAY_PKCS11_RANDOM_H

#include "cryptoki.h"

CK_RV random_bytes(void *out, size_t length);

#endif /* KEYWAY_PKCS11_RANDOM_H */
