/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sealed key where only PKCS#8 will do: in DER, under a passphrase, or in PKCS#12. It is a
 * PrivateKeyInfo with the key's usual algorithm, and the blob in place of the private key.
 */
#ifndef KEYWAY_OSSL_SEALED_DER_H
#define KEYWAY_OSSL_SEALED_DER_H

#include <openssl/x509.h>

#include "libuser/lib/keyway.h"

#define SEALED_DER_MAX (KEYWAY_SEALED_MAX + 64)

/* NULL if the blob is damaged or memory runs out. */
PKCS8_PRIV_KEY_INFO *sealed_der_wrap(const void *blob, size_t length);

/*
 * Takes such a PrivateKeyInfo, or a bare blob. Returns the blob's length, or 0 if @der is anything
 * else. The blob has yet to be inspected. OpenSSL's error queue is left as it was.
 */
size_t sealed_der_unwrap(const void *der, size_t length, uint8_t blob[KEYWAY_SEALED_MAX]);

#endif /* KEYWAY_OSSL_SEALED_DER_H */
