/* SPDX-License-Identifier: BSD-2-Clause */
/* Between an EVP_PKEY and libkeyway's fields, for the types of key that can be sealed. */
#ifndef KEYWAY_OSSL_PKEY_H
#define KEYWAY_OSSL_PKEY_H

#include <openssl/x509.h>

#include "libuser/base/fields.h"
#include "params.h"

/* The arguments of keyway_key_import(). It points into itself, so it cannot be copied. */
struct key_fields {
	enum keyway_key_type type;
	struct keyway_field field[KW_KEY_FIELDS];
	size_t count;
	uint8_t bytes[QUERY_ROOM(KW_RSA_MAX_BITS / 8)];
};

/* 0 if the card cannot seal a key of that algorithm, curve or size. */
enum keyway_key_type pkey_type(const EVP_PKEY *pkey);

/*
 * A curve's values get its size, and RSA's have no leading zeros. Returns 0, -EOPNOTSUPP if @pkey
 * has no type, or -EINVAL. Wipe @fields afterwards, whatever the result.
 */
int key_fields_from_pkey(const EVP_PKEY *pkey, struct key_fields *fields);

/* @field is as in struct keyway_sealed_info. NULL if OpenSSL refuses the values. */
EVP_PKEY *pkey_from_public_fields(enum keyway_key_type type, const struct keyway_field field[2]);
X509_PUBKEY *spki_from_public_fields(enum keyway_key_type type, const struct keyway_field field[2]);

#endif
