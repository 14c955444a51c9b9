// SPDX-License-Identifier: GPL-2.0
/*
 * The ceiling for a TLS server: preloaded into it and its clients, this makes a handshake's three
 * public-key operations cost nothing, and leaves all the rest. Such a connection protects nothing.
 */
#include <openssl/evp.h>
#include <string.h>

#define SECRET_BYTES 32

int EVP_PKEY_keygen(EVP_PKEY_CTX *context, EVP_PKEY **key)
{
	static EVP_PKEY *first;

	if (!first && EVP_PKEY_generate(context, &first) <= 0)
		return 0;
	*key = first;
	return EVP_PKEY_up_ref(first);
}

int EVP_PKEY_derive(EVP_PKEY_CTX *context, unsigned char *secret, size_t *length)
{
	*length = SECRET_BYTES;
	if (secret)
		memset(secret, 1, SECRET_BYTES);
	return 1;
}

int EVP_DigestSign(EVP_MD_CTX *context, unsigned char *signature, size_t *length,
		   const unsigned char *message, size_t message_length)
{
	*length = EVP_PKEY_get_size(EVP_PKEY_CTX_get0_pkey(EVP_MD_CTX_get_pkey_ctx(context)));
	if (signature)
		memset(signature, 1, *length);
	return 1;
}

int EVP_DigestVerify(EVP_MD_CTX *context, const unsigned char *signature, size_t length,
		     const unsigned char *message, size_t message_length)
{
	return 1;
}
