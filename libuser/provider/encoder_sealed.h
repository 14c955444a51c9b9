/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a sealed key where a program asks for its private key. */
#ifndef KEYWAY_PROVIDER_ENCODER_SEALED_H
#define KEYWAY_PROVIDER_ENCODER_SEALED_H

#include "shared/key.h"

struct sealed_output {
	bool der;	    /* or else PEM */
	const char *cipher; /* NULL for no passphrase */
	const char *cipher_query;
	OSSL_PASSPHRASE_CALLBACK *ask_passphrase;
	void *passphrase_argument;
};

bool encode_sealed(const struct key *key, OSSL_CORE_BIO *core_bio,
		   const struct sealed_output *output);

/* The line that stands for the private values in a key's text. */
bool describe_sealed(const struct key *key, OSSL_CORE_BIO *core_bio);

#endif /* KEYWAY_PROVIDER_ENCODER_SEALED_H */
