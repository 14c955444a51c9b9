/* SPDX-License-Identifier: GPL-2.0 */
/* The right answers, from libcrypto. A failure of libcrypto itself aborts the test. */
#ifndef KEYWAY_SELFTESTS_LIBKEYWAY_ORACLE_H
#define KEYWAY_SELFTESTS_LIBKEYWAY_ORACLE_H

#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <stdbool.h>
#include <stdint.h>

#include "libuser/lib/keyway.h"

#define RSA_FIELDS (KEYWAY_RSA_QINV + 1)

struct value {
	uint8_t data[1024];
	size_t length;
};

#define BYTES(value) (value).data, (value).length
#define ROOM(value)  (value).data, sizeof((value).data)

extern const struct keyway_padding pkcs1, pkcs1_sha256;

/* Bytes that depend on seed alone. The caller frees them. */
uint8_t *pattern(size_t length, unsigned int seed);
struct value pattern_value(size_t length, unsigned int seed);

/* With a tag_length, the tag follows the ciphertext. */
void oracle_encrypt(const char *cipher, const uint8_t *key, const uint8_t *iv, struct value *aad,
		    const uint8_t *in, size_t length, uint8_t *out, size_t tag_length);

/* One of the keys that the build made. */
EVP_PKEY *oracle_rsa_key(unsigned int bits);
/* name is "P-256", "P-384", "P-521", "secp256k1", "X25519" or a group such as "ffdhe2048". */
EVP_PKEY *oracle_generate(const char *name);

struct value oracle_number(const EVP_PKEY *pkey, const char *name);
struct value oracle_rsa_field(const EVP_PKEY *pkey, enum keyway_rsa_field field);
struct value oracle_private(const EVP_PKEY *pkey);
struct value oracle_public(EVP_PKEY *pkey);
struct value oracle_agree(EVP_PKEY *pkey, const struct value *peer);

/* Paddings and signatures are as libkeyway has them. */
struct value oracle_rsa_encrypt(EVP_PKEY *pkey, const struct keyway_padding *padding,
				const struct value *in);
struct value oracle_rsa_decrypt(EVP_PKEY *pkey, const struct keyway_padding *padding,
				const struct value *in);
struct value oracle_sign(EVP_PKEY *pkey, const struct keyway_padding *padding,
			 const struct value *digest);
bool oracle_verifies(EVP_PKEY *pkey, const struct keyway_padding *padding,
		     const struct value *digest, const struct value *signature);

#endif /* KEYWAY_SELFTESTS_LIBKEYWAY_ORACLE_H */
