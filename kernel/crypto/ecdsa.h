/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_ECDSA_H
#define KEYWAY_ECDSA_H

#include "curve.h"
#include "software.h"

/* A request's data is r, s and the digest, each of the curve's size. */
#define KW_ECDSA_REQUEST_SIZE (sizeof(struct kw_pubkey_request) + 3 * KW_MAX_CURVE_BYTES)

/* A public key as the kernel passes it: 0x04, x, y. */
#define KW_UNCOMPRESSED	     0x04
#define KW_MAX_ENCODED_POINT (1 + 2 * KW_MAX_CURVE_BYTES)

int kw_ecdsa_set_key(struct kw_pubkey *ctx, const u8 *encoded, unsigned int length);
unsigned int kw_ecdsa_encode_key(const struct kw_pubkey *ctx, u8 encoded[KW_MAX_ENCODED_POINT]);
int kw_ecdsa_verify(struct kw_pubkey_request *pk, struct kw_pubkey *ctx,
		    struct crypto_async_request *caller, const struct kw_number signature[2],
		    const u8 *digest, unsigned int digest_length);

#endif /* KEYWAY_ECDSA_H */
