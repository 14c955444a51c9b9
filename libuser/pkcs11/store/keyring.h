/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * From a PIN to the token's key. A PIN is stretched into a key, which opens a box that holds the root
 * key, and gives an X25519 key pair. The token's key is encrypted to both PINs' pairs, so whoever
 * changes one PIN can replace the token's key without knowing the other.
 */
#ifndef KEYWAY_PKCS11_KEYRING_H
#define KEYWAY_PKCS11_KEYRING_H

#include "format.h"

#define PIN_MIN 6 /* for a new one: format 1 allowed 4 */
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

/* From the PIN's key to the other two. CKR_PIN_INCORRECT if it is not @user's. */
CK_RV keyring_unlock(const struct keyring *keyring, struct keyway_field serial, CK_USER_TYPE user,
		     struct credentials *credentials);
/* Whether @user has a PIN of format 1 with no key pair yet. The root key alone stands in for it. */
bool keyring_awaits(const struct keyring *keyring, CK_USER_TYPE user);
/* Gives @user the key pair of the PIN's key, and makes a new token key. */
CK_RV keyring_renew(struct keyring *keyring, CK_USER_TYPE user, struct credentials *credentials);

#endif /* KEYWAY_PKCS11_KEYRING_H */
