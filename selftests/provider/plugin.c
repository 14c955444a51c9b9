// SPDX-License-Identifier: GPL-2.0
/* Built twice: on the system's libcrypto, and with a copy of its own, as a Python wheel has. */
#include <openssl/pem.h>
#include <openssl/provider.h>
#include <string.h>

#include "support.h"

static EVP_PKEY *read_file(const char *path, bool group)
{
	BIO *file = BIO_new_file(path, "r");
	EVP_PKEY *pkey = group ? PEM_read_bio_Parameters(file, NULL) :
				 PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);

	BIO_free(file);
	return pkey;
}

static bool signs_and_is_written(EVP_PKEY *pkey)
{
	struct key key = { .pkey = pkey };
	BIO *text = BIO_new(BIO_s_mem());
	EVP_PKEY *again = NULL;
	bool good = pkey &&
		    verify(key, "SHA256", "", (struct bytes){ 5 },
			   sign(key, "SHA256", "", (struct bytes){ 5 })) &&
		    PEM_write_bio_PrivateKey(text, pkey, NULL, NULL, 0, NULL, NULL) &&
		    PEM_read_bio_PrivateKey(text, &again, NULL, NULL) &&
		    EVP_PKEY_eq(pkey, again) == 1;

	EVP_PKEY_free(again);
	EVP_PKEY_free(pkey);
	BIO_free(text);
	return good;
}

static bool is_ours(const EVP_PKEY *pkey)
{
	return pkey && !strcmp(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(pkey)), "keyway");
}

/* operations.c wants this of support.c. */
struct key keep(OSSL_LIB_CTX *library, EVP_PKEY *pkey)
{
	return (struct key){ library, pkey };
}

/* Returns what failed, or NULL. */
__attribute__((visibility("default"))) const char *use_libcrypto(const char *sealed_key)
{
	EVP_PKEY *pkey = generate(NULL, "EC", "group:P-256").pkey;
	bool has_group;

	if (ERR_peek_error())
		return "an error was left on the queue";
	if (!is_ours(pkey) || !signs_and_is_written(pkey))
		return "a new key";
	if (!signs_and_is_written(read_file(DATA "rsa2048.pem", false)))
		return "a key from a file";
	if (sealed_key && !signs_and_is_written(read_file(sealed_key, false)))
		return "a sealed key";
	pkey = read_file(DATA "group.pem", true);
	has_group = pkey;
	EVP_PKEY_free(pkey);
	return has_group ? NULL : "a group from a file";
}

__attribute__((visibility("default"))) bool has_provider(const char *name)
{
	return OSSL_PROVIDER_available(NULL, name);
}
