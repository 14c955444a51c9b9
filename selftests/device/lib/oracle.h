/* SPDX-License-Identifier: GPL-2.0 */
/* The right answers, from libcrypto. */
#ifndef KEYWAY_DEVICE_ORACLE_H
#define KEYWAY_DEVICE_ORACLE_H

#include "request.h"

size_t hash_size(enum kw_hash hash);

/* What a valid AES encryption puts in dst. */
struct bytes oracle_encrypt(const struct request *request);

/* As long as the modulus. */
struct bytes oracle_power(struct bytes base, struct bytes exponent, struct bytes modulus);

/* These take a private RSA key or, with params all zero, a private EC key. */
bool oracle_accepts_pair(const struct key *key);
struct bytes oracle_sign(const struct key *key, struct kw_rsa_params params, struct bytes digest);
bool oracle_verifies(const struct key *key, struct kw_rsa_params params, struct bytes signature,
		     struct bytes digest);

struct bytes oracle_rsa_encrypt(const struct key *key, struct kw_rsa_params params,
				struct bytes message, struct bytes label);
struct bytes oracle_rsa_decrypt(const struct key *key, struct kw_rsa_params params,
				struct bytes ciphertext, struct bytes label);

/* These take a private EC, X25519 or DH key. */
struct bytes oracle_public(const struct key *key);
struct bytes oracle_agree(const struct key *key, struct bytes peer);

#endif /* KEYWAY_DEVICE_ORACLE_H */
