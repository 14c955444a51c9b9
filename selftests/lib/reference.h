/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libcrypto's RSA and ECDSA, in the card's forms, for the oracles. A NULL padding is none. Those
 * that write return the length, and abort the test if libcrypto fails.
 */
#ifndef KEYWAY_SELFTESTS_REFERENCE_H
#define KEYWAY_SELFTESTS_REFERENCE_H

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <stdbool.h>
#include <stdlib.h>

#include "libuser/lib/keyway.h"

static inline void need(bool succeeded)
{
	if (succeeded)
		return;
	ERR_print_errors_fp(stderr);
	abort();
}

static inline const char *rsa_field_name(enum keyway_rsa_field field)
{
	static const char *const names[] = {
		OSSL_PKEY_PARAM_RSA_N,	       OSSL_PKEY_PARAM_RSA_E,
		OSSL_PKEY_PARAM_RSA_D,	       OSSL_PKEY_PARAM_RSA_FACTOR1,
		OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
		OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
	};

	return names[field];
}

static inline const EVP_MD *reference_hash(enum keyway_hash hash)
{
	static const char *const names[] = { NULL, "sha1", "sha224", "sha256", "sha384", "sha512" };

	need(hash >= KEYWAY_HASH_SHA1 && hash <= KEYWAY_HASH_SHA512);
	return EVP_get_digestbyname(names[hash]);
}

static inline void reference_pad(EVP_PKEY_CTX *context, const struct keyway_padding *padding)
{
	static const int modes[] = { RSA_NO_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING,
				     RSA_PKCS1_OAEP_PADDING };
	struct keyway_field label = padding->label;

	need(EVP_PKEY_CTX_set_rsa_padding(context, modes[padding->scheme]) > 0);
	if (padding->scheme == KEYWAY_PADDING_OAEP)
		need(EVP_PKEY_CTX_set_rsa_oaep_md(context, reference_hash(padding->hash)) > 0);
	else if (padding->hash)
		need(EVP_PKEY_CTX_set_signature_md(context, reference_hash(padding->hash)) > 0);
	if (padding->mgf1_hash)
		need(EVP_PKEY_CTX_set_rsa_mgf1_md(context, reference_hash(padding->mgf1_hash)) > 0);
	if (padding->scheme == KEYWAY_PADDING_PSS)
		need(EVP_PKEY_CTX_set_rsa_pss_saltlen(context, (int)padding->salt_length) > 0);
	if (label.length)
		need(EVP_PKEY_CTX_set0_rsa_oaep_label(context,
						      OPENSSL_memdup(label.data, label.length),
						      (int)label.length) > 0);
}

static inline EVP_PKEY_CTX *reference_start(int (*init)(EVP_PKEY_CTX *), EVP_PKEY *pkey,
					    const struct keyway_padding *padding)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(pkey, NULL);

	need(init(context) > 0);
	if (EVP_PKEY_is_a(pkey, "RSA"))
		reference_pad(context, padding ?: &(struct keyway_padding){});
	return context;
}

static inline size_t reference_rsa(EVP_PKEY *pkey, bool encrypt,
				   const struct keyway_padding *padding, const uint8_t *in,
				   size_t length, uint8_t *out, size_t room)
{
	EVP_PKEY_CTX *context = reference_start(encrypt ? EVP_PKEY_encrypt_init :
							  EVP_PKEY_decrypt_init,
						pkey, padding);

	need((encrypt ? EVP_PKEY_encrypt : EVP_PKEY_decrypt)(context, out, &room, in, length) > 0);
	EVP_PKEY_CTX_free(context);
	return room;
}

static inline size_t reference_sign(EVP_PKEY *pkey, const struct keyway_padding *padding,
				    const uint8_t *digest, size_t length, uint8_t *out, size_t room)
{
	EVP_PKEY_CTX *context = reference_start(EVP_PKEY_sign_init, pkey, padding);
	int size = (EVP_PKEY_get_bits(pkey) + 7) / 8;
	const uint8_t *der = out;
	ECDSA_SIG *pair;

	need(EVP_PKEY_sign(context, out, &room, digest, length) > 0);
	EVP_PKEY_CTX_free(context);
	if (EVP_PKEY_is_a(pkey, "RSA"))
		return room;
	pair = d2i_ECDSA_SIG(NULL, &der, (long)room);
	need(pair && BN_bn2binpad(ECDSA_SIG_get0_r(pair), out, size) > 0 &&
	     BN_bn2binpad(ECDSA_SIG_get0_s(pair), out + size, size) > 0);
	ECDSA_SIG_free(pair);
	return 2 * (size_t)size;
}

/* From r and then s. The caller frees *der. */
static inline size_t ecdsa_to_der(const uint8_t *raw, int size, uint8_t **der)
{
	ECDSA_SIG *pair = ECDSA_SIG_new();
	int length;

	need(ECDSA_SIG_set0(pair, BN_bin2bn(raw, size, NULL), BN_bin2bn(raw + size, size, NULL)));
	length = i2d_ECDSA_SIG(pair, der);
	need(length > 0);
	ECDSA_SIG_free(pair);
	return length;
}

static inline bool reference_verifies(EVP_PKEY *pkey, const struct keyway_padding *padding,
				      const uint8_t *digest, size_t length,
				      const uint8_t *signature, size_t signature_length)
{
	int size = (EVP_PKEY_get_bits(pkey) + 7) / 8;
	EVP_PKEY_CTX *context;
	uint8_t *der = NULL;
	bool good;

	if (!EVP_PKEY_is_a(pkey, "RSA")) {
		if (signature_length != 2 * (size_t)size)
			return false;
		signature_length = ecdsa_to_der(signature, size, &der);
	}
	context = reference_start(EVP_PKEY_verify_init, pkey, padding);
	good = EVP_PKEY_verify(context, der ?: signature, signature_length, digest, length) == 1;
	EVP_PKEY_CTX_free(context);
	OPENSSL_free(der);
	return good;
}

#endif /* KEYWAY_SELFTESTS_REFERENCE_H */
