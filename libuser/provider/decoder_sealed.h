/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads sealed keys. OpenSSL's file store knows only two steps, from PEM to "DER" and from that
 * to a key, so the blob stands in for DER.
 */
#ifndef KEYWAY_PROVIDER_DECODER_SEALED_H
#define KEYWAY_PROVIDER_DECODER_SEALED_H

#include "shared/key.h"

/* A bare blob passes for this too. */
#define SEALED_STRUCTURE "PrivateKeyInfo"

int decode_sealed_pem(struct provider *provider, OSSL_CORE_BIO *core_bio, OSSL_CALLBACK *callback,
		      void *argument);
int decode_sealed_der(struct provider *provider, OSSL_CORE_BIO *core_bio, OSSL_CALLBACK *callback,
		      void *argument);
int decode_sealed_key(struct provider *provider, OSSL_CORE_BIO *core_bio, OSSL_CALLBACK *callback,
		      void *argument, const struct algorithm *algorithm);

#endif /* KEYWAY_PROVIDER_DECODER_SEALED_H */
