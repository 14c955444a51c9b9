/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * For a sealed RSA key, the paddings and digests that the card lacks. libcrypto pads, and the card
 * does the private operation. But for PKCS#1 v1.5 that is raw RSA, which the key must allow.
 */
#ifndef KEYWAY_PROVIDER_PADDING_H
#define KEYWAY_PROVIDER_PADDING_H

#include "libuser/provider/shared/operation.h"

/* In both, out has room for the key's size. */
bool padding_sign(struct operation *operation, uint8_t *out, size_t *out_length,
		  const uint8_t *digest, size_t length);
bool padding_decrypt_oaep(struct operation *operation, struct keyway_field label, uint8_t *out,
			  size_t *out_length, const uint8_t *in, size_t length);

#endif /* KEYWAY_PROVIDER_PADDING_H */
