/* SPDX-License-Identifier: BSD-2-Clause */
/* Moving a token's keys to a new master key. */
#ifndef KEYWAY_PKCS11_RESEAL_H
#define KEYWAY_PKCS11_RESEAL_H

#include "base/cryptoki.h"

/* Does so, for a user who has just logged in, if KEYWAY_TOKEN_RESEAL is 1. */
CK_RV reseal_if_asked(CK_SESSION_HANDLE session);
/* Seals the AES keys that an earlier release or an unbound token stored. What fails stays as it is. */
void seal_aes_keys(CK_SESSION_HANDLE session);

#endif /* KEYWAY_PKCS11_RESEAL_H */
