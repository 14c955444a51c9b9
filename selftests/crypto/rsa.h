/* SPDX-License-Identifier: GPL-2.0 */
/* RSA keys in the kernel's format, and requests with libcrypto's answers. */
#ifndef KEYWAY_SELFTESTS_RSA_H
#define KEYWAY_SELFTESTS_RSA_H

#include "transform.h"

struct rsa_key {
	struct bytes n, e, d, p, q, dp, dq, qinv; /* an empty one is encoded as zero */
};

/* Always the same key. Sizes: 512, 1024, 1030, 1536, 2041, 2048, 3072 and 4096. */
struct rsa_key rsa_fixed_key(unsigned int bits);

/* Derives dp, dq and qinv from d, p and q. */
void rsa_add_crt(struct rsa_key *key);
struct rsa_key rsa_without_crt(struct rsa_key key);

struct bytes rsa_private_der(const struct rsa_key *key);
struct bytes rsa_public_der(const struct rsa_key *key);

/* The encryption of message, or the decryption that gives it. */
struct sample rsa_sample(const struct rsa_key *key, enum kt_operation operation,
			 struct bytes message);

/* A load of different private operations; of model, only the flags and layout count. */
struct kt_result rsa_load(const struct transform *transform, const struct rsa_key *key,
			  struct request model, struct kt_load load);

/* Any public-key request that should give result. */
struct sample pubkey_sample(enum kt_operation operation, struct bytes src, struct bytes result);

#endif /* KEYWAY_SELFTESTS_RSA_H */
