/* SPDX-License-Identifier: BSD-2-Clause */
/* libkeyway's context, its errors, and sealed blobs. None of it needs a lock. */
#ifndef KEYWAY_PKCS11_CARD_H
#define KEYWAY_PKCS11_CARD_H

#include "cryptoki.h"

/* Does nothing if it is open. */
CK_RV card_open(void);
void card_close(void);
struct keyway *card_context(void);

/* CKR_OK unless @result is an error. @invalid is the answer to -EINVAL. */
CK_RV card_error(ssize_t result, CK_RV invalid);

/* Says why the cards cannot use the @blob of @whom, and gives the answer to that @error. */
CK_RV card_refusal(int error, const char *whom, struct keyway_field blob);
/* The fingerprint of a blob's master key, or 0. */
uint64_t sealed_master(struct keyway_field blob);

struct blob {
	size_t length;
	uint8_t data[KEYWAY_SEALED_MAX];
};

static inline struct keyway_field blob_contents(const struct blob *blob)
{
	return BYTES(blob->data, blob->length);
}

/* These return 0, or libkeyway's error with nothing said, and then the blob is empty. */
int card_reseal(struct keyway_field old, struct blob *blob);
int card_generate(const struct kw_key_info *type, unsigned int bits, unsigned int uses,
		  struct blob *blob);
/* Takes the @result of a call that has written to the blob's data. */
int blob_made(struct blob *blob, ssize_t result);

#endif /* KEYWAY_PKCS11_CARD_H */
