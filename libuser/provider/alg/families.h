/* SPDX-License-Identifier: BSD-2-Clause */
/* What the file of each family gives the dispatch tables. */
#ifndef KEYWAY_PROVIDER_FAMILIES_H
#define KEYWAY_PROVIDER_FAMILIES_H

#include "libuser/provider/shared/operation.h"

extern const struct algorithm rsa_algorithm, rsa_pss_algorithm, ec_algorithm, x25519_algorithm,
	dh_algorithm;

/* Only RSA has these. */
OSSL_FUNC_signature_verify_recover_fn rsa_recover;
OSSL_FUNC_asym_cipher_encrypt_fn rsa_encrypt;
OSSL_FUNC_asym_cipher_decrypt_fn rsa_decrypt;
OSSL_FUNC_kem_decapsulate_fn rsa_decapsulate;

#endif /* KEYWAY_PROVIDER_FAMILIES_H */
