/* SPDX-License-Identifier: BSD-2-Clause */
/* A key's values, between libcrypto's parameters and libkeyway's fields. */
#ifndef KEYWAY_OSSL_PARAMS_H
#define KEYWAY_OSSL_PARAMS_H

#include <openssl/params.h>
#include <stdbool.h>

#include "libuser/lib/keyway.h"
#include "uapi/keyway_algorithms.h"

#define POINT_MAX_BYTES (1 + 2 * KW_MAX_CURVE_BYTES)

#define FIELD(index) (1U << (index))
#define ALL_FIELDS   (~0U)

/* One more than the card has, to notice an RSA key's third prime. */
#define QUERY_FIELDS	 (KW_KEY_FIELDS + 1)
#define QUERY_ROOM(size) (QUERY_FIELDS * (size))

/* Start it, have libcrypto fill in @params, and then finish it. */
struct field_query {
	OSSL_PARAM params[QUERY_FIELDS + 1];
	unsigned int asked;
	enum kw_family family;
};

/*
 * @wanted is made of FIELD() bits. @buffer has QUERY_ROOM(@size) bytes. Numbers are padded to
 * @size, which is the curve's or at least the modulus's, so the time says nothing of their length.
 * Of a pair of strings, it gives only the private one.
 */
void field_query_start(struct field_query *query, const struct kw_key_info *type,
		       unsigned int wanted, size_t size, uint8_t *buffer);
/* Points @field into the buffer, and returns the count for keyway_key_import(). */
size_t field_query_finish(struct field_query *query, struct keyway_field field[KW_KEY_FIELDS]);

/* Takes the value from a parameter that libcrypto was asked to fill in. Empty if it did not. */
struct keyway_field param_to_field(enum kw_family family, OSSL_PARAM *param);

/* Turns the card's number, in place, into a parameter. */
OSSL_PARAM param_from_number(const char *name, uint8_t *number, size_t length);

/* Turns the card's point into two parameters, the curve and the point, which refers to @buffer. */
void params_from_point(OSSL_PARAM params[2], const struct kw_key_info *curve, const void *point,
		       uint8_t buffer[POINT_MAX_BYTES]);

/* A public key, for libcrypto to import. It points into itself and the fields. */
struct public_params {
	OSSL_PARAM params[3];
	uint8_t bytes[2][KW_RSA_MAX_BITS / 8];
};

/* @field is as in struct keyway_sealed_info. Fails if a value has the wrong size. */
bool params_from_public_fields(struct public_params *to, const struct kw_key_info *type,
			       const struct keyway_field field[2]);

#endif
