/* SPDX-License-Identifier: BSD-2-Clause */
/* The whole way from a key record to the token's key: the card, a PIN, then the keyring. */
#ifndef KEYWAY_PKCS11_UNLOCK_H
#define KEYWAY_PKCS11_UNLOCK_H

#include "binding.h"
#include "keyring.h"

struct unlocked {
	CK_USER_TYPE user; /* whose PIN it was */
	struct binding binding;
	struct keyring keyring;
	struct credentials credentials;
};

/* Zeroed, in secret memory. */
CK_RV unlocked_new(struct unlocked **unlocked);
void unlocked_free(struct unlocked **unlocked);
#define SCOPED_UNLOCKED SCOPED(unlocked_free) struct unlocked

/* With no @pin, the PIN's key must be in @unlocked already. */
CK_RV unlock(const struct store_header *header, const struct key_record *keys, CK_USER_TYPE user,
	     const struct keyway_field *pin, struct unlocked *unlocked);

static inline struct keyway_field serial_of(const struct store_header *header)
{
	return BYTES_OF(header->serial);
}

#endif /* KEYWAY_PKCS11_UNLOCK_H */
