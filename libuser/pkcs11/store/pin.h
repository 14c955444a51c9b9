/* SPDX-License-Identifier: BSD-2-Clause */
/* A PIN is stretched into a key, which opens a box that holds the token's root key. */
#ifndef KEYWAY_PKCS11_PIN_H
#define KEYWAY_PKCS11_PIN_H

#include "format.h"

#define PIN_MIN 8 /* for a new one: format 1 allowed 4 */
#define PIN_MAX 255

/* All that a PIN gives. Keep it in secret memory. */
struct credentials {
	uint8_t pin_key[BOX_KEY_SIZE];
	uint8_t root_key[BOX_KEY_SIZE];	 /* lasts until C_InitToken */
	uint8_t token_key[BOX_KEY_SIZE]; /* hides objects, and is new at each change of a PIN */
};

CK_RV pin_check_length(struct keyway_field pin);
/* Makes the PIN's key, and puts the root key under it. @bound: a card will stand before it. */
CK_RV pin_set(struct stored_pin *stored, struct keyway_field serial, struct keyway_field pin,
	      bool bound, struct credentials *credentials);
/* Makes the PIN's key, right or wrong. */
CK_RV pin_stretch(const struct stored_pin *stored, struct keyway_field pin,
		  struct credentials *credentials);
/* From the PIN's key to the root key, or CKR_PIN_INCORRECT. */
CK_RV pin_open(const struct stored_pin *stored, struct keyway_field serial,
	       struct credentials *credentials);

#endif /* KEYWAY_PKCS11_PIN_H */
