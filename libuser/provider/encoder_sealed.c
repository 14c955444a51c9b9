// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "encoder_sealed.h"
#include "libuser/ossl/sealed_der.h"

static X509_SIG *encipher(const struct provider *provider, PKCS8_PRIV_KEY_INFO *wrapper,
			  const struct sealed_output *output)
{
	EVP_CIPHER *cipher = EVP_CIPHER_fetch(provider->libctx, output->cipher,
					      output->cipher_query);
	char passphrase[PEM_BUFSIZE];
	X509_SIG *encrypted = NULL;
	size_t length;

	if (cipher && output->ask_passphrase(passphrase, sizeof(passphrase), &length, NULL,
					     output->passphrase_argument))
		encrypted = PKCS8_encrypt_ex(-1, cipher, passphrase, length, NULL, 0, 0, wrapper,
					     provider->libctx, NULL);
	OPENSSL_cleanse(passphrase, sizeof(passphrase));
	EVP_CIPHER_free(cipher);
	return encrypted;
}

static bool write_pkcs8(const struct key *key, BIO *bio, const struct sealed_output *output)
{
	PKCS8_PRIV_KEY_INFO *wrapper = sealed_der_wrap(key->blob, key->blob_length);
	X509_SIG *encrypted = NULL;
	bool written = false;

	if (wrapper && output->cipher)
		encrypted = encipher(key->provider, wrapper, output);
	else if (wrapper)
		written = i2d_PKCS8_PRIV_KEY_INFO_bio(bio, wrapper);
	if (encrypted)
		written = output->der ? i2d_PKCS8_bio(bio, encrypted) :
					PEM_write_bio_PKCS8(bio, encrypted);
	X509_SIG_free(encrypted);
	PKCS8_PRIV_KEY_INFO_free(wrapper);
	return written;
}

bool encode_sealed(const struct key *key, OSSL_CORE_BIO *core_bio,
		   const struct sealed_output *output)
{
	BIO *bio = BIO_new_from_core_bio(key->provider->libctx, core_bio);
	bool written = false;

	if (bio && (output->der || output->cipher))
		written = write_pkcs8(key, bio, output);
	else if (bio)
		written = PEM_write_bio(bio, KEYWAY_SEALED_PEM, "", key->blob, key->blob_length) >
			  0;
	BIO_free(bio);
	return written || provider_error(key->provider, REASON_SEALED_UNWRITABLE, NULL);
}

bool describe_sealed(const struct key *key, OSSL_CORE_BIO *core_bio)
{
	BIO *bio = BIO_new_from_core_bio(key->provider->libctx, core_bio);
	struct keyway_sealed_info info;
	bool written =
		bio && !keyway_sealed_inspect(key->blob, key->blob_length, &info) &&
		BIO_printf(bio, "Private-Key: sealed by Keyway, under master key %016" PRIx64 "\n",
			   info.master) > 0;

	BIO_free(bio);
	return written;
}
