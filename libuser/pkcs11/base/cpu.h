/* SPDX-License-Identifier: BSD-2-Clause */
/* What the CPU does, with a libcrypto context that no configuration file can reach. */
#ifndef KEYWAY_PKCS11_CPU_H
#define KEYWAY_PKCS11_CPU_H

#include <openssl/evp.h>

#include "cryptoki.h"

#define SHA256_SIZE 32

/* What this sets up is never freed: C_Finalize may come after libcrypto's own clean-up. */
CK_RV cpu_start(void);
OSSL_LIB_CTX *cpu_context(void);
const EVP_MD *cpu_hash(enum keyway_hash hash);
const EVP_MD *cpu_prehash(void); /* ML-DSA's */
EVP_MAC *cpu_hmac(void);
const EVP_CIPHER *cpu_gcm(void); /* with AES-256 */

/* Of @first and then @second. */
CK_RV sha256(struct keyway_field first, struct keyway_field second, uint8_t *out);
/* 32 bytes of HKDF-SHA256, with no salt. */
CK_RV derive_key(struct keyway_field secret, const char *purpose, uint8_t *out);
CK_RV derive_x963(enum keyway_hash hash, struct keyway_field secret, struct keyway_field shared,
		  uint8_t *out, size_t size);

CK_RV random_bytes(void *out, size_t length);

#endif /* KEYWAY_PKCS11_CPU_H */
