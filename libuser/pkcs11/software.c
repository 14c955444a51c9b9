// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/random.h>

#include <openssl/provider.h>

#include "software.h"

#define NONCE_SIZE 12
#define TAG_SIZE   16

static const char *const hash_names[] = {
	[KEYWAY_HASH_SHA1] = "SHA1",	 [KEYWAY_HASH_SHA224] = "SHA224",
	[KEYWAY_HASH_SHA256] = "SHA256", [KEYWAY_HASH_SHA384] = "SHA384",
	[KEYWAY_HASH_SHA512] = "SHA512",
};

static const char *const cbc_names[] = { "AES-128-CBC", "AES-192-CBC", "AES-256-CBC" };

/* Fetched ahead, because a fetch takes locks that a child of fork() may find held for ever. */
static EVP_MD *hashes[ARRAY_SIZE(hash_names)];
static EVP_CIPHER *cbc[ARRAY_SIZE(cbc_names)], *gcm;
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

static CK_RV run_gcm(bool encrypt, const uint8_t *key, const uint8_t *nonce,
		     struct keyway_field aad, struct keyway_field in, uint8_t *out, uint8_t *tag)
{
	EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
	CK_RV rv = CKR_HOST_MEMORY;
	int length;

	if (cipher && EVP_CipherInit_ex2(cipher, gcm, key, nonce, encrypt, NULL) &&
	    EVP_CipherUpdate(cipher, NULL, &length, aad.data, aad.length) &&
	    EVP_CipherUpdate(cipher, out, &length, in.data, in.length) &&
	    (encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag))) {
		if (!EVP_CipherFinal_ex(cipher, out + in.length, &length))
			rv = CKR_ENCRYPTED_DATA_INVALID;
		else if (!encrypt ||
			 EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag))
			rv = CKR_OK;
	}
	EVP_CIPHER_CTX_free(cipher);
	return rv;
}

CK_RV box_close(const uint8_t *key, struct keyway_field aad, struct keyway_field text, uint8_t *box)
{
	uint8_t *out = box + NONCE_SIZE;

	return random_bytes(box, NONCE_SIZE) ?:
		       run_gcm(true, key, box, aad, text, out, out + text.length);
}

CK_RV box_open(const uint8_t *key, struct keyway_field aad, struct keyway_field box, uint8_t *text)
{
	const uint8_t *nonce = box.data;
	struct keyway_field in;
	uint8_t tag[TAG_SIZE];
	CK_RV rv;

	if (box.length < BOX_OVERHEAD)
		return CKR_ENCRYPTED_DATA_INVALID;
	in = (struct keyway_field){ nonce + NONCE_SIZE, box.length - BOX_OVERHEAD };
	memcpy(tag, nonce + box.length - TAG_SIZE, TAG_SIZE);
	rv = run_gcm(false, key, nonce, aad, in, text, tag);
	if (rv)
		explicit_bzero(text, in.length);
	return rv;
}
