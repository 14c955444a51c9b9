/* SPDX-License-Identifier: BSD-2-Clause */
/* What the CPU does, with a libcrypto context that no configuration file can reach. */
#ifndef KEYWAY_PKCS11_SOFTWARE_H
#define KEYWAY_PKCS11_SOFTWARE_H

#include <openssl/evp.h>

#include "base.h"

#define BOX_KEY_SIZE 32
#define BOX_OVERHEAD 28 /* a nonce before the text, and a tag after it */
#define SHA256_SIZE  32
#define AES_BLOCK    16

/* What this sets up is never freed: C_Finalize may come after libcrypto's own clean-up. */
CK_RV software_start(void);
OSSL_LIB_CTX *software_context(void);
const EVP_MD *software_hash(enum keyway_hash hash);
const EVP_CIPHER *software_cbc(size_t key_length);

CK_RV random_bytes(void *out, size_t length);
/* Of @first and then @second. */
CK_RV sha256(struct keyway_field first, struct keyway_field second, uint8_t *out);

/* AES-256-GCM with a random nonce. A box that is not authentic is CKR_ENCRYPTED_DATA_INVALID. */
CK_RV box_close(const uint8_t *key, struct keyway_field aad, struct keyway_field text,
		uint8_t *box);
CK_RV box_open(const uint8_t *key, struct keyway_field aad, struct keyway_field box, uint8_t *text);

#endif /* KEYWAY_PKCS11_SOFTWARE_H */
