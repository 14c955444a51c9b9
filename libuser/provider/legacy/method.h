/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sealed keys in OpenSSL's legacy structures, RSA and EC_KEY. Few programs expect that
 * EVP_PKEY_get1_RSA() can fail, or that a private key can lack its private value. So they get the
 * public key, a method that uses the card, and a stand-in for the private value. The stand-in is too
 * large for any format, so that no program can save it in place of the sealed key.
 */
#ifndef KEYWAY_PROVIDER_METHOD_H
#define KEYWAY_PROVIDER_METHOD_H

#include "libuser/provider/shared/key.h"

/* Each makes a structure that has the public key stand for the sealed one, and holds that. */
bool legacy_rsa_attach(RSA *rsa, struct key *key);
bool legacy_ec_attach(EC_KEY *ec, struct key *key);

/* An index for a reference to a key, in one of the CRYPTO_EX_INDEX classes. */
int legacy_new_index(int class);

#endif /* KEYWAY_PROVIDER_METHOD_H */
