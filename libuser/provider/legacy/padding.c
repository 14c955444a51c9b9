// SPDX-License-Identifier: BSD-2-Clause
/* Only OpenSSL's legacy calls offer a padding apart from the private operation. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <string.h>

#include "method.h"
#include "libuser/base/secret_memory.h"
#include "libuser/provider/shared/offload.h"
#include "padding.h"

struct padder {
	RSA *rsa;
	EVP_MD *digest, *mgf1; /* NULL if none is set */
	int mode, salt_length;
};

static int take_public_key(const OSSL_PARAM params[], void *rsa)
{
	BIGNUM *n = NULL, *e = NULL;

	if (OSSL_PARAM_get_BN(OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_RSA_N), &n) &&
	    OSSL_PARAM_get_BN(OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_RSA_E), &e) &&
	    RSA_set0_key(rsa, n, e, NULL))
		return 1;
	BN_free(e);
	BN_free(n);
	return 0;
}

static bool fetch_digest(const struct provider *provider, const char *name, EVP_MD **digest)
{
	if (*name)
		*digest = EVP_MD_fetch(provider->libctx, name, NULL);
	return *digest || !*name;
}

/* Signatures and ciphers give these parameters the same names. Close it whatever the result. */
static bool padder_open(struct padder *padder, struct operation *operation)
{
	char digest[DIGEST_NAME_MAX] = "", mgf1[DIGEST_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_PKEY_PARAM_PAD_MODE, &padder->mode),
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_DIGEST, digest, sizeof(digest)),
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_MGF1_DIGEST, mgf1, sizeof(mgf1)),
		OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_PSS_SALTLEN, &padder->salt_length),
		OSSL_PARAM_END,
	};
	struct key *key = operation->key;

	*padder = (struct padder){ .rsa = RSA_new() };
	return padder->rsa && operation_get_params(operation, params) &&
	       fetch_digest(key->provider, digest, &padder->digest) &&
	       fetch_digest(key->provider, mgf1, &padder->mgf1) &&
	       key->keymgmt->export_key(key->software, EVP_PKEY_PUBLIC_KEY, take_public_key,
					padder->rsa) &&
	       legacy_rsa_attach(padder->rsa, key);
}

static void padder_close(struct padder *padder)
{
	EVP_MD_free(padder->mgf1);
	EVP_MD_free(padder->digest);
	RSA_free(padder->rsa);
}

static bool sign_digest(const struct padder *padder, uint8_t *out, const uint8_t *digest,
			size_t length)
{
	int type = EVP_MD_get_type(padder->digest);
	uint8_t padded[KEY_MAX_BYTES];
	unsigned int size;

	switch (padder->mode) {
	case RSA_PKCS1_PADDING:
		if (type == NID_mdc2)
			return RSA_sign_ASN1_OCTET_STRING(0, digest, length, out, &size,
							  padder->rsa) > 0;
		return RSA_sign(type, digest, length, out, &size, padder->rsa) > 0;
	case RSA_PKCS1_PSS_PADDING:
		return RSA_padding_add_PKCS1_PSS_mgf1(padder->rsa, padded, digest, padder->digest,
						      padder->mgf1, padder->salt_length) &&
		       RSA_private_encrypt(RSA_size(padder->rsa), padded, out, padder->rsa,
					   RSA_NO_PADDING) > 0;
	case RSA_X931_PADDING:
		memcpy(padded, digest, length);
		padded[length] = RSA_X931_hash_id(type);
		return RSA_private_encrypt(length + 1, padded, out, padder->rsa, padder->mode) > 0;
	}
	return false;
}

bool padding_sign(struct operation *operation, uint8_t *out, size_t *out_length,
		  const uint8_t *digest, size_t length)
{
	struct padder padder;
	bool done = padder_open(&padder, operation);

	if (done && !padder.digest)
		done = length <= KEY_MAX_BYTES &&
		       RSA_private_encrypt(length, digest, out, padder.rsa, padder.mode) > 0;
	else if (done && length != (size_t)EVP_MD_get_size(padder.digest))
		done = offload_lacking(operation->key, PART_PRIVATE,
				       "a way to sign input of this length");
	else if (done)
		done = sign_digest(&padder, out, digest, length);
	if (done)
		*out_length = RSA_size(padder.rsa);
	padder_close(&padder);
	return done;
}

bool padding_decrypt_oaep(struct operation *operation, struct keyway_field label, uint8_t *out,
			  size_t *out_length, const uint8_t *in, size_t length)
{
	uint8_t *padded = secret_alloc(KEY_MAX_BYTES);
	struct padder padder;
	int size = -1;

	if (!padded)
		return offload_no_memory(operation->key, PART_PRIVATE);
	if (padder_open(&padder, operation) && length <= KEY_MAX_BYTES)
		size = RSA_private_decrypt(length, in, padded, padder.rsa, RSA_NO_PADDING);
	if (size > 0)
		size = RSA_padding_check_PKCS1_OAEP_mgf1(out, size, padded, size, size, label.data,
							 label.length, padder.digest, padder.mgf1);
	if (size >= 0)
		*out_length = size;
	padder_close(&padder);
	secret_free(padded, KEY_MAX_BYTES);
	return size >= 0;
}
