/* SPDX-License-Identifier: BSD-2-Clause */
/* What the file of each family gives the dispatch tables. */
#ifndef KEYWAY_PROVIDER_FAMILIES_H
#define KEYWAY_PROVIDER_FAMILIES_H

#include "libuser/provider/shared/operation.h"

extern const struct algorithm rsa_algorithm, rsa_pss_algorithm, ec_algorithm, x25519_algorithm,
	dh_algorithm, ed25519_algorithm, ml_dsa_44_algorithm, ml_dsa_65_algorithm,
	ml_dsa_87_algorithm, ml_kem_768_algorithm, ml_kem_1024_algorithm;

/* What keeps a message's signature from the card. */
enum message_oddity {
	MESSAGE_IS_A_DIGEST = 0x01,
	MESSAGE_OTHER_INSTANCE = 0x02,
	MESSAGE_DETERMINISTIC = 0x04,
	MESSAGE_UNENCODED = 0x08,
	MESSAGE_OTHER_PARAMETER = 0x10,
};

/* Takes parameters that the default provider has accepted. */
bool message_note_params(struct operation *operation, const OSSL_PARAM params[]);

enum outcome ml_kem_encapsulate(struct operation *operation, uint8_t *out, size_t *out_length,
				uint8_t *secret, size_t *secret_length);
enum outcome ml_kem_decapsulate(struct operation *operation, uint8_t *out, size_t *out_length,
				struct keyway_field ciphertext);

/* Only RSA has these. */
OSSL_FUNC_signature_verify_recover_fn rsa_recover;
OSSL_FUNC_asym_cipher_encrypt_fn rsa_encrypt;
OSSL_FUNC_asym_cipher_decrypt_fn rsa_decrypt;
OSSL_FUNC_kem_decapsulate_fn rsa_decapsulate;

#endif /* KEYWAY_PROVIDER_FAMILIES_H */
