// SPDX-License-Identifier: GPL-2.0
#include <openssl/dh.h>
#include <openssl/pem.h>
#include <string.h>

#include "oracle.h"
#include "reference.h"

const struct keyway_padding pkcs1 = { .scheme = KEYWAY_PADDING_PKCS1 };
const struct keyway_padding pkcs1_sha256 = { .scheme = KEYWAY_PADDING_PKCS1,
					     .hash = KEYWAY_HASH_SHA256 };

uint8_t *pattern(size_t length, unsigned int seed)
{
	uint8_t *bytes = malloc(length + 1);

	need(bytes);
	for (size_t i = 0; i < length; i++) {
		seed = seed * 1664525 + 1013904223;
		bytes[i] = seed >> 24;
	}
	return bytes;
}

struct value pattern_value(size_t length, unsigned int seed)
{
	struct value value = { .length = length };
	uint8_t *bytes = pattern(length, seed);

	memcpy(value.data, bytes, length);
	free(bytes);
	return value;
}

void oracle_encrypt(const char *cipher, const uint8_t *key, const uint8_t *iv, struct value *aad,
		    const uint8_t *in, size_t length, uint8_t *out, size_t tag_length)
{
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	int written;

	need(EVP_EncryptInit(context, EVP_get_cipherbyname(cipher), key, iv));
	EVP_CIPHER_CTX_set_padding(context, 0);
	if (aad)
		need(EVP_EncryptUpdate(context, NULL, &written, aad->data, (int)aad->length));
	need(EVP_EncryptUpdate(context, out, &written, in, (int)length));
	need(EVP_EncryptFinal(context, out + written, &written));
	if (tag_length)
		need(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, (int)tag_length,
					 out + length));
	EVP_CIPHER_CTX_free(context);
}

EVP_PKEY *oracle_rsa_key(unsigned int bits)
{
	EVP_PKEY *pkey;
	char path[64];
	BIO *file;

	(void)snprintf(path, sizeof(path), "build/selftests/libkeyway/rsa%u.pem", bits);
	file = BIO_new_file(path, "r");
	need(file);
	pkey = PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);
	need(pkey);
	BIO_free(file);
	return pkey;
}

EVP_PKEY *oracle_generate(const char *name)
{
	bool x25519 = name[0] == 'X';
	const char *type = name[0] == 'P' || name[0] == 's' ? "EC" : "DH";
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, x25519 ? name : type, NULL);
	EVP_PKEY *pkey = NULL;

	need(EVP_PKEY_keygen_init(context) > 0);
	need(x25519 || EVP_PKEY_CTX_set_group_name(context, name) > 0);
	need(EVP_PKEY_generate(context, &pkey) > 0);
	EVP_PKEY_CTX_free(context);
	return pkey;
}

struct value oracle_number(const EVP_PKEY *pkey, const char *name)
{
	BIGNUM *number = NULL;
	struct value value;

	need(EVP_PKEY_get_bn_param(pkey, name, &number));
	value.length = BN_bn2bin(number, value.data);
	BN_free(number);
	return value;
}

struct value oracle_rsa_field(const EVP_PKEY *pkey, enum keyway_rsa_field field)
{
	return oracle_number(pkey, rsa_field_name(field));
}

struct value oracle_private(const EVP_PKEY *pkey)
{
	struct value value = { .length = sizeof(value.data) };

	if (!EVP_PKEY_is_a(pkey, "X25519"))
		return oracle_number(pkey, "priv");
	need(EVP_PKEY_get_raw_private_key(pkey, value.data, &value.length));
	return value;
}

struct value oracle_public(EVP_PKEY *pkey)
{
	size_t prefix = EVP_PKEY_is_a(pkey, "EC");
	uint8_t *encoded = NULL;
	size_t length = EVP_PKEY_get1_encoded_public_key(pkey, &encoded);
	struct value value = { .length = length - prefix };

	need(length);
	memcpy(value.data, encoded + prefix, value.length);
	OPENSSL_free(encoded);
	return value;
}

struct value oracle_agree(EVP_PKEY *pkey, const struct value *peer)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(pkey, NULL);
	struct value secret = { .length = sizeof(secret.data) };
	uint8_t encoded[sizeof(peer->data) + 1] = { 4 };
	size_t prefix = EVP_PKEY_is_a(pkey, "EC");
	EVP_PKEY *other = EVP_PKEY_new();

	memcpy(encoded + prefix, peer->data, peer->length);
	need(EVP_PKEY_copy_parameters(other, pkey));
	need(EVP_PKEY_set1_encoded_public_key(other, encoded, prefix + peer->length) > 0);
	need(EVP_PKEY_derive_init(context) > 0);
	need(!EVP_PKEY_is_a(pkey, "DH") || EVP_PKEY_CTX_set_dh_pad(context, 1) > 0);
	need(EVP_PKEY_derive_set_peer_ex(context, other, 0) > 0);
	need(EVP_PKEY_derive(context, secret.data, &secret.length) > 0);
	EVP_PKEY_free(other);
	EVP_PKEY_CTX_free(context);
	return secret;
}

struct value oracle_rsa_encrypt(EVP_PKEY *pkey, const struct keyway_padding *padding,
				const struct value *in)
{
	struct value out = {};

	out.length = reference_rsa(pkey, true, padding, BYTES(*in), ROOM(out));
	return out;
}

struct value oracle_rsa_decrypt(EVP_PKEY *pkey, const struct keyway_padding *padding,
				const struct value *in)
{
	struct value out = {};

	out.length = reference_rsa(pkey, false, padding, BYTES(*in), ROOM(out));
	return out;
}

struct value oracle_sign(EVP_PKEY *pkey, const struct keyway_padding *padding,
			 const struct value *digest)
{
	struct value out = {};

	out.length = reference_sign(pkey, padding, BYTES(*digest), ROOM(out));
	return out;
}

bool oracle_verifies(EVP_PKEY *pkey, const struct keyway_padding *padding,
		     const struct value *digest, const struct value *signature)
{
	return reference_verifies(pkey, padding, BYTES(*digest), BYTES(*signature));
}
