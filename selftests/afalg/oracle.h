/* SPDX-License-Identifier: GPL-2.0 */
/* The right answers, from libcrypto. A failure of libcrypto itself aborts the test. */
#ifndef KEYWAY_SELFTESTS_AFALG_ORACLE_H
#define KEYWAY_SELFTESTS_AFALG_ORACLE_H

#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <stdint.h>

#include "libuser/lib/keyway.h"

#define RSA_FIELDS (KEYWAY_RSA_QINV + 1)

struct value {
	uint8_t data[1024];
	size_t length;
};

/* Bytes that depend on seed alone. The caller frees them. */
uint8_t *pattern(size_t length, unsigned int seed);
struct value pattern_value(size_t length, unsigned int seed);

/* With a tag_length, the tag follows the ciphertext. */
void oracle_encrypt(const char *cipher, const uint8_t *key, const uint8_t *iv, struct value *aad,
		    const uint8_t *in, size_t length, uint8_t *out, size_t tag_length);

/* One of the keys that the build made. */
EVP_PKEY *oracle_rsa_key(unsigned int bits);
/* name is "P-256", "P-384", "X25519" or a group such as "ffdhe2048". */
EVP_PKEY *oracle_generate(const char *name);

struct value oracle_number(const EVP_PKEY *pkey, const char *name);
struct value oracle_private(const EVP_PKEY *pkey);
struct value oracle_public(EVP_PKEY *pkey);
struct value oracle_agree(EVP_PKEY *pkey, const struct value *peer);
struct value oracle_rsa_encrypt(EVP_PKEY *pkey, int padding, const struct value *in);
struct value oracle_rsa_decrypt(EVP_PKEY *pkey, int padding, const struct value *in);
/* PKCS#1 v1.5, or ECDSA as r then s. hash may be NULL. */
struct value oracle_sign(EVP_PKEY *pkey, const char *hash, const struct value *digest);

/* Hands libkeyway the first count fields of an RSA key. */
int import_rsa(struct keyway *keyway, const EVP_PKEY *pkey, size_t count, struct keyway_key **key);

#endif /* KEYWAY_SELFTESTS_AFALG_ORACLE_H */
