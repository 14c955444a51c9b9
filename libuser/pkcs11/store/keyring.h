/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each PIN has an X25519 key pair, and the token's key is encrypted to both. So whoever changes one
 * PIN can replace the token's key without knowing the other.
 */
#ifndef KEYWAY_PKCS11_KEYRING_H
#define KEYWAY_PKCS11_KEYRING_H

#include "pin.h"

/* From the PIN's key to the other two. CKR_PIN_INCORRECT if it is not @user's. */
CK_RV keyring_unlock(const struct keyring *keyring, struct keyway_field serial, CK_USER_TYPE user,
		     struct credentials *credentials);
/* Whether @user has a PIN of format 1 with no key pair yet. The root key alone stands in for it. */
bool keyring_awaits(const struct keyring *keyring, CK_USER_TYPE user);
/* Gives @user the key pair of the PIN's key, and makes a new token key. */
CK_RV keyring_renew(struct keyring *keyring, CK_USER_TYPE user, struct credentials *credentials);

#endif /* KEYWAY_PKCS11_KEYRING_H */
