/* SPDX-License-Identifier: BSD-2-Clause */
/* A key's values, between the default provider's forms and the card's. */
#ifndef KEYWAY_PROVIDER_VALUES_H
#define KEYWAY_PROVIDER_VALUES_H

#include "key.h"
#include "libuser/ossl/params.h"

/* Leaves nothing on OpenSSL's error queue. */
bool values_get(struct key *key, OSSL_PARAM params[]);

struct key_shape values_shape(struct key *key);

/* These are for a family's describe(). A key has its modulus if it has the selection. */
struct key_shape values_fixed_shape(const struct kw_key_info *type);
struct key_shape values_modulus_shape(struct key *key, const struct kw_key_info *type,
				      int selection);

/* The handle belongs to the key. Returns 0 or libkeyway's error. */
int values_handle(struct key *key, struct keyway *keyway, enum key_part part,
		  struct keyway_key **handle);

/* Of a curve's or DH key. The result is in buffer, or is empty. */
struct keyway_field values_public(struct key *key, uint8_t buffer[KEY_MAX_BYTES]);

/* The same for a key that is a pair of strings. */
struct keyway_field values_public_string(struct key *key, uint8_t buffer[KW_MAX_PUBLIC_BYTES]);

/* Imports values that leave the key's shape as it is. */
enum outcome values_import(struct key *key, int selection, const OSSL_PARAM params[]);

/* Pads a short ciphertext to the size, in buffer. */
struct keyway_field values_widen(const void *in, size_t length, size_t size,
				 uint8_t buffer[KEY_MAX_BYTES]);

#endif /* KEYWAY_PROVIDER_VALUES_H */
