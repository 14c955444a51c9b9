// SPDX-License-Identifier: BSD-2-Clause
#include <pthread.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/provider.h>

#include "cpu.h"

static const char *const hash_names[] = {
	[KEYWAY_HASH_SHA1] = "SHA1",	 [KEYWAY_HASH_SHA224] = "SHA224",
	[KEYWAY_HASH_SHA256] = "SHA256", [KEYWAY_HASH_SHA384] = "SHA384",
	[KEYWAY_HASH_SHA512] = "SHA512",
};

static const char *const cbc_names[] = { "AES-128-CBC", "AES-192-CBC", "AES-256-CBC" };

/* Fetched ahead, because a fetch takes locks that a child of fork() may find held for ever. */
static EVP_MD *hashes[ARRAY_SIZE(hash_names)];
static EVP_CIPHER *cbc[ARRAY_SIZE(cbc_names)], *gcm;
static EVP_KDF *hkdf;
static OSSL_LIB_CTX *context;

static void fetch_all(void)
{
	/* Other threads may still be in here while the process exits. */
	OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
	context = OSSL_LIB_CTX_new();
	if (!context || !OSSL_PROVIDER_load(context, "default"))
		return;
	for (size_t i = KEYWAY_HASH_SHA1; i < ARRAY_SIZE(hashes); i++) {
		hashes[i] = EVP_MD_fetch(context, hash_names[i], NULL);
		if (!hashes[i])
			return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(cbc); i++) {
		cbc[i] = EVP_CIPHER_fetch(context, cbc_names[i], NULL);
		if (!cbc[i])
			return;
	}
	hkdf = EVP_KDF_fetch(context, "HKDF", NULL);
	if (hkdf)
		gcm = EVP_CIPHER_fetch(context, "AES-256-GCM", NULL);
}

CK_RV software_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, fetch_all);
	return gcm ? CKR_OK : report(CKR_GENERAL_ERROR, "cannot load OpenSSL's default provider");
}

OSSL_LIB_CTX *software_context(void)
{
	return context;
}

const EVP_MD *software_hash(enum keyway_hash hash)
{
	return hashes[hash];
}

const EVP_CIPHER *software_cbc(size_t key_length)
{
	return cbc[(key_length - 16) / 8];
}

const EVP_CIPHER *software_gcm(void)
{
	return gcm;
}

CK_RV sha256(struct keyway_field first, struct keyway_field second, uint8_t *out)
{
	EVP_MD_CTX *hash = EVP_MD_CTX_new();
	bool ok = hash && EVP_DigestInit_ex2(hash, hashes[KEYWAY_HASH_SHA256], NULL) &&
		  EVP_DigestUpdate(hash, first.data, first.length) &&
		  EVP_DigestUpdate(hash, second.data, second.length) &&
		  EVP_DigestFinal_ex(hash, out, NULL);

	EVP_MD_CTX_free(hash);
	return ok ? CKR_OK : CKR_HOST_MEMORY;
}

CK_RV derive_key(struct keyway_field secret, const char *purpose, uint8_t *out)
{
	const OSSL_PARAM parameters[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA256", 0),
		OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret.data,
						  secret.length),
		OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, (void *)purpose,
						  strlen(purpose)),
		OSSL_PARAM_construct_end(),
	};
	EVP_KDF_CTX *kdf = EVP_KDF_CTX_new(hkdf);
	bool ok = kdf && EVP_KDF_derive(kdf, out, SHA256_SIZE, parameters) > 0;

	EVP_KDF_CTX_free(kdf);
	return ok ? CKR_OK : CKR_HOST_MEMORY;
}
