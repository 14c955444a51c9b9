// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/random.h>

#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/provider.h>

#include "cpu.h"
#include "libuser/ossl/hash.h"
#include "libuser/ossl/prehash.h"

/* Fetched ahead, because a fetch takes locks that a child of fork() may find held for ever. */
static EVP_MD *hashes[HASH_SLOTS];
static EVP_MD *prehash;
static EVP_MAC *hmac;
static EVP_CIPHER *gcm;
static EVP_KDF *hkdf, *x963;
static OSSL_LIB_CTX *context;

static void fetch_all(void)
{
	/* Other threads may still be in here while the process exits. */
	OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
	context = OSSL_LIB_CTX_new();
	if (!context || !OSSL_PROVIDER_load(context, "default"))
		return;
	for (size_t i = 0; i < HASH_SLOTS; i++) {
		hashes[i] = hash_name(i) ? EVP_MD_fetch(context, hash_name(i), NULL) : NULL;
		if (hash_name(i) && !hashes[i])
			return;
	}
	prehash = EVP_MD_fetch(context, PREHASH_DIGEST, NULL);
	hmac = EVP_MAC_fetch(context, "HMAC", NULL);
	hkdf = EVP_KDF_fetch(context, "HKDF", NULL);
	x963 = EVP_KDF_fetch(context, "X963KDF", NULL);
	if (prehash && hmac && hkdf && x963)
		gcm = EVP_CIPHER_fetch(context, "AES-256-GCM", NULL);
}

CK_RV cpu_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, fetch_all);
	return gcm ? CKR_OK : report(CKR_GENERAL_ERROR, "cannot load OpenSSL's default provider");
}

OSSL_LIB_CTX *cpu_context(void)
{
	return context;
}

const EVP_MD *cpu_hash(enum keyway_hash hash)
{
	return hashes[hash];
}

const EVP_MD *cpu_prehash(void)
{
	return prehash;
}

EVP_MAC *cpu_hmac(void)
{
	return hmac;
}

const EVP_CIPHER *cpu_gcm(void)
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

static CK_RV run_kdf(EVP_KDF *which, enum keyway_hash hash, struct keyway_field secret,
		     struct keyway_field info, uint8_t *out, size_t size)
{
	const OSSL_PARAM parameters[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)hash_name(hash), 0),
		OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret.data,
						  secret.length),
		OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, (void *)info.data,
						  info.length),
		OSSL_PARAM_construct_end(),
	};
	EVP_KDF_CTX *kdf = EVP_KDF_CTX_new(which);
	bool ok = kdf && EVP_KDF_derive(kdf, out, size, parameters) > 0;

	EVP_KDF_CTX_free(kdf);
	return ok ? CKR_OK : CKR_HOST_MEMORY;
}

CK_RV derive_key(struct keyway_field secret, const char *purpose, uint8_t *out)
{
	return run_kdf(hkdf, KEYWAY_HASH_SHA256, secret, BYTES(purpose, strlen(purpose)), out,
		       SHA256_SIZE);
}

CK_RV derive_x963(enum keyway_hash hash, struct keyway_field secret, struct keyway_field shared,
		  uint8_t *out, size_t size)
{
	return run_kdf(x963, hash, secret, shared, out, size);
}

/* The kernel's generator keeps no state in the process, so fork() cannot repeat its output. */
CK_RV random_bytes(void *out, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t got = getrandom((uint8_t *)out + done, length - done, 0);

		if (got >= 0)
			done += got;
		else if (errno != EINTR)
			return report(CKR_FUNCTION_FAILED, "getrandom: %m");
	}
	return CKR_OK;
}
