/* SPDX-License-Identifier: BSD-2-Clause */
/* A key's values, between the default provider's forms and the card's. */
#ifndef KEYWAY_PROVIDER_VALUES_H
#define KEYWAY_PROVIDER_VALUES_H

#include <openssl/ec.h>

#include "key.h"
#include "libuser/base/fields.h"

#define POINT_MAX_BYTES (1 + 2 * CURVE_MAX_BYTES)

struct key_shape values_shape(struct key *key);

/* By either of OpenSSL's names for it. */
struct key_shape values_curve(const char *name);

/* The handle belongs to the key. Returns 0 or libkeyway's error. */
int values_handle(struct key *key, struct keyway *keyway, enum key_part part,
		  struct keyway_key **handle);

/* Of a curve's or DH key. The result is in buffer, or is empty. */
struct keyway_field values_public(struct key *key, uint8_t buffer[KEY_MAX_BYTES]);

/* Turns the card's number, in place, into a parameter. */
OSSL_PARAM values_number(const char *name, uint8_t *number, size_t length);

/* Turns the card's point into two parameters, for the curve and the point. They refer to buffer. */
void values_point(OSSL_PARAM params[2], enum keyway_key_type type, const void *point,
		  uint8_t buffer[POINT_MAX_BYTES]);

/* From the card's r and s, each of that size. NULL if memory runs out. */
ECDSA_SIG *values_signature(const uint8_t *raw, size_t size);

#endif /* KEYWAY_PROVIDER_VALUES_H */
