// SPDX-License-Identifier: GPL-2.0
#include <openssl/dh.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#include "oracle.h"

const struct keyway_padding pkcs1 = { .scheme = KEYWAY_PADDING_PKCS1 };
const struct keyway_padding pkcs1_sha256 = { .scheme = KEYWAY_PADDING_PKCS1,
					     .hash = KEYWAY_HASH_SHA256 };

static void need(bool succeeded)
{
	if (succeeded)
		return;
	ERR_print_errors_fp(stderr);
	abort();
}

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
	const char *type = name[0] == 'P' ? "EC" : "DH";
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
	static const char *const names[RSA_FIELDS] = {
		"n",
		"e",
		"d",
		"rsa-factor1",
		"rsa-factor2",
		"rsa-exponent1",
		"rsa-exponent2",
		"rsa-coefficient1",
	};

	return oracle_number(pkey, names[field]);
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

static const EVP_MD *digest_for(enum keyway_hash hash)
{
	static const char *const names[] = { NULL, "sha1", "sha224", "sha256", "sha384", "sha512" };

	return EVP_get_digestbyname(names[hash]);
}

static void set_padding(EVP_PKEY_CTX *context, const struct keyway_padding *padding)
{
	static const int modes[] = { RSA_NO_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING,
				     RSA_PKCS1_OAEP_PADDING };
	struct keyway_field label = padding->label;

	need(EVP_PKEY_CTX_set_rsa_padding(context, modes[padding->scheme]) > 0);
	if (padding->scheme == KEYWAY_PADDING_OAEP)
		need(EVP_PKEY_CTX_set_rsa_oaep_md(context, digest_for(padding->hash)) > 0);
	else if (padding->hash)
		need(EVP_PKEY_CTX_set_signature_md(context, digest_for(padding->hash)) > 0);
	if (padding->mgf1_hash)
		need(EVP_PKEY_CTX_set_rsa_mgf1_md(context, digest_for(padding->mgf1_hash)) > 0);
	if (padding->scheme == KEYWAY_PADDING_PSS)
		need(EVP_PKEY_CTX_set_rsa_pss_saltlen(context, (int)padding->salt_length) > 0);
	if (label.length)
		need(EVP_PKEY_CTX_set0_rsa_oaep_label(context,
						      OPENSSL_memdup(label.data, label.length),
						      (int)label.length) > 0);
}

static struct value rsa_crypt(EVP_PKEY *pkey, bool encrypt, const struct keyway_padding *padding,
			      const struct value *in)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(pkey, NULL);
	struct value out = { .length = sizeof(out.data) };

	need((encrypt ? EVP_PKEY_encrypt_init : EVP_PKEY_decrypt_init)(context) > 0);
	set_padding(context, padding ? padding : &(struct keyway_padding){});
	need((encrypt ? EVP_PKEY_encrypt : EVP_PKEY_decrypt)(context, out.data, &out.length,
							     in->data, in->length) > 0);
	EVP_PKEY_CTX_free(context);
	return out;
}

struct value oracle_rsa_encrypt(EVP_PKEY *pkey, const struct keyway_padding *padding,
				const struct value *in)
{
	return rsa_crypt(pkey, true, padding, in);
}

struct value oracle_rsa_decrypt(EVP_PKEY *pkey, const struct keyway_padding *padding,
				const struct value *in)
{
	return rsa_crypt(pkey, false, padding, in);
}

static void unpack_ecdsa(struct value *signature, int size)
{
	const uint8_t *der = signature->data;
	ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &der, (long)signature->length);

	need(pair);
	BN_bn2binpad(ECDSA_SIG_get0_r(pair), signature->data, size);
	BN_bn2binpad(ECDSA_SIG_get0_s(pair), signature->data + size, size);
	signature->length = 2 * (size_t)size;
	ECDSA_SIG_free(pair);
}

static void pack_ecdsa(struct value *signature)
{
	int size = (int)signature->length / 2;
	ECDSA_SIG *pair = ECDSA_SIG_new();
	uint8_t *der = signature->data;

	need(ECDSA_SIG_set0(pair, BN_bin2bn(der, size, NULL), BN_bin2bn(der + size, size, NULL)));
	signature->length = i2d_ECDSA_SIG(pair, &der);
	ECDSA_SIG_free(pair);
}

struct value oracle_sign(EVP_PKEY *pkey, const struct keyway_padding *padding,
			 const struct value *digest)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(pkey, NULL);
	struct value out = { .length = sizeof(out.data) };

	need(EVP_PKEY_sign_init(context) > 0);
	if (padding)
		set_padding(context, padding);
	need(EVP_PKEY_sign(context, out.data, &out.length, digest->data, digest->length) > 0);
	EVP_PKEY_CTX_free(context);
	if (!padding)
		unpack_ecdsa(&out, (EVP_PKEY_get_bits(pkey) + 7) / 8);
	return out;
}

bool oracle_verifies(EVP_PKEY *pkey, const struct keyway_padding *padding,
		     const struct value *digest, const struct value *signature)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(pkey, NULL);
	struct value packed = *signature;
	bool good;

	need(EVP_PKEY_verify_init(context) > 0);
	if (padding)
		set_padding(context, padding);
	else
		pack_ecdsa(&packed);
	good = EVP_PKEY_verify(context, BYTES(packed), digest->data, digest->length) == 1;
	EVP_PKEY_CTX_free(context);
	return good;
}
