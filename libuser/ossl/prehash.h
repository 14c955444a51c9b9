/* SPDX-License-Identifier: BSD-2-Clause */
/* ML-DSA's hash of the key, the context and the message, which FIPS 204 calls mu. */
#ifndef KEYWAY_OSSL_PREHASH_H
#define KEYWAY_OSSL_PREHASH_H

#include <openssl/evp.h>
#include <stdbool.h>

#include "libuser/lib/keyway.h"

#define PREHASH_DIGEST "SHAKE256"
#define PREHASH_BYTES  64

/* Add the message to @hashing, and then take PREHASH_BYTES with EVP_DigestFinalXOF(). */
bool prehash_start(EVP_MD_CTX *hashing, const EVP_MD *digest, struct keyway_field public_key,
		   struct keyway_field context);

#endif
