// SPDX-License-Identifier: BSD-2-Clause
/*
 * Signs a SHA-256 digest with an RSA key that OpenSSL reads from a PEM file.
 *
 *	cc sign.c $(pkg-config --cflags --libs libkeyway libcrypto) -o sign
 *	openssl dgst -sha256 -binary FILE | ./sign KEY.pem >FILE.sig
 */
#include <errno.h>
#include <keyway.h>
#include <openssl/pem.h>
#include <stdio.h>

#define FIELDS	 (KEYWAY_RSA_QINV + 1)
#define MAX_SIZE 512

static int import(struct keyway *keyway, const EVP_PKEY *pkey, struct keyway_key **key)
{
	static const char *const names[FIELDS] = {
		"n",
		"e",
		"d",
		"rsa-factor1",
		"rsa-factor2",
		"rsa-exponent1",
		"rsa-exponent2",
		"rsa-coefficient1",
	};
	struct keyway_field fields[FIELDS] = {};
	unsigned char values[FIELDS][MAX_SIZE];
	int err;

	for (int i = 0; i < FIELDS; i++) {
		BIGNUM *number = NULL;

		if (EVP_PKEY_get_bn_param(pkey, names[i], &number) &&
		    BN_bn2binpad(number, values[i], MAX_SIZE) > 0)
			fields[i] = (struct keyway_field){ values[i], MAX_SIZE };
		BN_clear_free(number);
	}
	err = keyway_key_import(keyway, KEYWAY_KEY_RSA, fields, FIELDS, key);
	OPENSSL_cleanse(values, sizeof(values));
	return err;
}

static int sign_input(struct keyway_key *key)
{
	const struct keyway_padding padding = {
		.scheme = KEYWAY_PADDING_PKCS1,
		.hash = KEYWAY_HASH_SHA256,
	};
	unsigned char digest[64], signature[MAX_SIZE];
	size_t digest_length = fread(digest, 1, sizeof(digest), stdin);
	ssize_t length;

	length = keyway_sign(key, &padding, digest, digest_length, signature, sizeof(signature));
	if (length < 0)
		return (int)length;
	return fwrite(signature, length, 1, stdout) && !fflush(stdout) ? 0 : -errno;
}

int main(int argc, char **argv)
{
	BIO *file = argc == 2 ? BIO_new_file(argv[1], "r") : NULL;
	EVP_PKEY *pkey = file ? PEM_read_bio_PrivateKey(file, NULL, NULL, NULL) : NULL;
	struct keyway_key *key = NULL;
	struct keyway *keyway;
	int err;

	BIO_free(file);
	if (!pkey) {
		(void)fputs("usage: sign PRIVATE-KEY.pem <DIGEST >SIGNATURE\n", stderr);
		return 2;
	}

	err = keyway_open(&keyway);
	if (!err)
		err = import(keyway, pkey, &key);
	if (!err)
		err = sign_input(key);
	if (err)
		(void)fprintf(stderr, "sign: %s\n", keyway_strerror(err));

	keyway_key_close(key);
	keyway_close(keyway);
	EVP_PKEY_free(pkey);
	return err ? 1 : 0;
}
