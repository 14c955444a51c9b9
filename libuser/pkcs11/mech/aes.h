/* SPDX-License-Identifier: BSD-2-Clause */
/* The modes of the AES family. The key may be sealed, so only a card ever has it. */
#ifndef KEYWAY_PKCS11_AES_H
#define KEYWAY_PKCS11_AES_H

#include "operation.h"

#define BLOCK KW_AES_BLOCK_BYTES

struct aes_mode {
	CK_RV (*prepare)(struct operation *operation, const CK_MECHANISM *given);
	CK_RV (*run)(struct operation *operation, const struct call *call, bool encrypt);
};

extern const struct aes_mode aes_cbc, aes_ctr, aes_gcm, aes_wrap;

/* Lends a card's AES to libcrypto's modes, whose callbacks cannot fail: read the error after. */
struct lent_key {
	struct keyway_cipher *ecb;
	int error;
};

void lent_encrypt(const unsigned char in[BLOCK], unsigned char out[BLOCK], const void *lent_key);
void lent_decrypt(const unsigned char in[BLOCK], unsigned char out[BLOCK], const void *lent_key);

#endif /* KEYWAY_PKCS11_AES_H */
