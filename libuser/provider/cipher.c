// SPDX-License-Identifier: BSD-2-Clause
/* Encryption and decryption. */
#include "alg/families.h"
#include "dispatch.h"

DEFINE_INIT(encrypt_init, operation_start, ASYM_CIPHER_ENCRYPT_INIT)
DEFINE_INIT(decrypt_init, operation_start, ASYM_CIPHER_DECRYPT_INIT)
DEFINE_CREATE(ASYM_CIPHER, cipher)
DEFINE_PARAM_LISTS(cipher)

static const OSSL_DISPATCH functions[] = {
	CONTEXT_FUNCTIONS(ASYM_CIPHER, cipher),
	PARAM_FUNCTIONS(ASYM_CIPHER, cipher, operation_set_params),
	DISPATCH(ASYM_CIPHER_ENCRYPT_INIT, encrypt_init),
	DISPATCH(ASYM_CIPHER_ENCRYPT, rsa_encrypt),
	DISPATCH(ASYM_CIPHER_DECRYPT_INIT, decrypt_init),
	DISPATCH(ASYM_CIPHER_DECRYPT, rsa_decrypt),
	{},
};

const OSSL_ALGORITHM cipher_algorithms[] = {
	{ "RSA", PROPERTIES, functions, "Keyway RSA encryption" },
	{},
};
