/* SPDX-License-Identifier: BSD-2-Clause */
/* Binding a token to the master key: its keyring is hidden by a secret that only a card can find. */
#ifndef KEYWAY_PKCS11_BINDING_H
#define KEYWAY_PKCS11_BINDING_H

#include "base/card.h"
#include "format.h"

/* Keep it in secret memory. */
struct binding {
	struct blob blob;   /* the card key's; empty if the token is not bound */
	uint8_t agreed[32]; /* on P-256 */
	uint8_t key[BOX_KEY_SIZE];
};

/* Has a card make a new card key. Returns libkeyway's error, unsaid, and then @binding is empty. */
int binding_generate(struct binding *binding);
/* The master key's fingerprint, or 0. */
uint64_t binding_master(const struct binding *binding);

/* From a key record to its keyring, which needs a card if the token is bound, and back. */
CK_RV binding_open(const struct key_record *keys, struct binding *binding, struct keyring *keyring);
CK_RV binding_close(const struct binding *binding, const struct keyring *keyring,
		    struct buffer *keys);

#endif /* KEYWAY_PKCS11_BINDING_H */
