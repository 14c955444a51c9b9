/* SPDX-License-Identifier: BSD-2-Clause */
/* Between OpenSSL's keys and libkeyway's fields, for RSA and the NIST curves. */
#ifndef KEYWAY_OSSL_PKEY_H
#define KEYWAY_OSSL_PKEY_H

#include <openssl/evp.h>

#include "libuser/base/fields.h"
#include "uapi/keyway_card.h"

/* The arguments of keyway_key_import(). It points into itself, so it cannot be copied. */
struct key_fields {
	enum keyway_key_type type;
	struct keyway_field field[KW_KEY_FIELDS];
	size_t count;
	unsigned char bytes[KW_KEY_FIELDS][KW_RSA_MAX_BITS / 8];
};

/* 0 if the card has no such algorithm, curve or size. RSA-PSS counts as RSA. */
enum keyway_key_type pkey_type(const EVP_PKEY *pkey);

/*
 * Takes whichever values @pkey has. Returns 0, -EOPNOTSUPP if it has no type, or -EINVAL.
 * Wipe @fields afterwards, whatever the result.
 */
int key_fields_from_pkey(const EVP_PKEY *pkey, struct key_fields *fields);
void key_fields_wipe(struct key_fields *fields);

/* @field is as in struct keyway_sealed_info. NULL if OpenSSL refuses the values. */
EVP_PKEY *pkey_from_public_fields(enum keyway_key_type type, const struct keyway_field field[2]);

#endif
