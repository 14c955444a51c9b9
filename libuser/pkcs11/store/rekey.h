/* SPDX-License-Identifier: BSD-2-Clause */
/* The changes that give the token a new key, and so rewrite all of it. */
#ifndef KEYWAY_PKCS11_REKEY_H
#define KEYWAY_PKCS11_REKEY_H

#include "store.h"
#include "unlock.h"

/* The key record of a new token, which is bound if a card has a master key. */
CK_RV rekey_new_token(const struct store_header *header, struct keyway_field so_pin,
		      struct buffer *keys);

/* Between token_begin(FILE_WRITE) and token_end(). @unlocked may be by either PIN. */
CK_RV rekey_set_pin(struct store *store, const struct unlocked *unlocked, CK_USER_TYPE user,
		    struct keyway_field pin);

/* The rest take the locks themselves, and are for whoever is logged in. */

/* Whether rekey_upgrade() has work. Between token_begin() and token_end(). */
bool rekey_is_due(const struct store *store, const struct unlocked *unlocked);
/* Leaves format 1 behind and binds the token, as far as can be done now without waiting. */
void rekey_upgrade(void);
/* Binds the token to its master key's successor. Fails while a key has yet to be resealed. */
CK_RV rekey_to_new_master(void);

#endif /* KEYWAY_PKCS11_REKEY_H */
