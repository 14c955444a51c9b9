/* SPDX-License-Identifier: BSD-2-Clause */
/* A PIN is a way to the token's key, which hides private objects and secret keys. */
#ifndef KEYWAY_PKCS11_PIN_H
#define KEYWAY_PKCS11_PIN_H

#include "format.h"

#define PIN_MIN 4
#define PIN_MAX 255

CK_RV pin_set(struct store_header *header, CK_USER_TYPE user, struct keyway_field pin,
	      const uint8_t *token_key);
CK_RV pin_try(const struct store_header *header, CK_USER_TYPE user, struct keyway_field pin,
	      uint8_t *token_key);

#endif /* KEYWAY_PKCS11_PIN_H */
