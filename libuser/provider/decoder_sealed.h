/* SPDX-License-Identifier: BSD-2-Clause */
/* A decoder that does not know its input succeeds without calling back, and the next is tried. */
#ifndef KEYWAY_PROVIDER_DECODER_H
#define KEYWAY_PROVIDER_DECODER_H

#include "shared/key.h"

/* A bare blob passes for this too. */
#define SEALED_STRUCTURE "PrivateKeyInfo"

/* Their context is the provider. */
OSSL_FUNC_decoder_decode_fn decode_sealed_pem, decode_sealed_der, decode_sealed_rsa,
	decode_sealed_ec;

/* Offers the key to the program. */
int decoder_pass_key(struct key *key, const char *type_name, OSSL_CALLBACK *callback,
		     void *argument);

#endif /* KEYWAY_PROVIDER_DECODER_H */
