/* SPDX-License-Identifier: BSD-2-Clause */
/* What hides the token's key under a PIN, and objects under the token's key. */
#ifndef KEYWAY_PKCS11_BOX_H
#define KEYWAY_PKCS11_BOX_H

#include "base/cryptoki.h"

#define BOX_KEY_SIZE 32
#define BOX_OVERHEAD 28 /* a nonce before the text, and a tag after it */

/* AES-256-GCM with a random nonce. A box that is not authentic is CKR_ENCRYPTED_DATA_INVALID. */
CK_RV box_close(const uint8_t *key, struct keyway_field aad, struct keyway_field text,
		uint8_t *box);
CK_RV box_open(const uint8_t *key, struct keyway_field aad, struct keyway_field box, uint8_t *text);

#endif /* KEYWAY_PKCS11_BOX_H */
