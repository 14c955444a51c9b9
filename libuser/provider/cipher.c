// SPDX-License-Identifier: BSD-2-Clause
/* Encryption and decryption. */
#include "alg/families.h"
#include "dispatch.h"

static int encrypt_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return operation_start(operation, OSSL_FUNC_ASYM_CIPHER_ENCRYPT_INIT, key, params);
}

static int decrypt_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return operation_start(operation, OSSL_FUNC_ASYM_CIPHER_DECRYPT_INIT, key, params);
}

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
