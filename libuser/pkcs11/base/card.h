/* SPDX-License-Identifier: BSD-2-Clause */
/* libkeyway's context, its handles for our keys, and its errors. None of it needs a lock. */
#ifndef KEYWAY_PKCS11_CARD_H
#define KEYWAY_PKCS11_CARD_H

#include "object/object.h"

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

/* These belong to the object. */
CK_RV card_key(struct object *object, struct keyway_key **key);
CK_RV card_cbc(struct object *object, struct keyway_cipher **cipher);
CK_RV card_gcm(struct object *object, size_t tag_length, struct keyway_aead **aead);

#endif /* KEYWAY_PKCS11_CARD_H */
