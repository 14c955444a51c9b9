// SPDX-License-Identifier: GPL-2.0
/* OpenSSL's operations, each as one call. */
#include <string.h>

#include "support.h"

bool configure(EVP_PKEY_CTX *context, const char *options)
{
	char *rest = strdupa(options), *value;

	while ((value = strsep(&rest, " ")) && *value) {
		const char *name = strsep(&value, ":");

		if (EVP_PKEY_CTX_ctrl_str(context, name, value) <= 0)
			return false;
	}
	return true;
}

EVP_PKEY_CTX *context_for(struct key key)
{
	return EVP_PKEY_CTX_new_from_pkey(key.library, key.pkey, NULL);
}

static struct bytes transform(int (*init)(EVP_PKEY_CTX *), typeof(EVP_PKEY_sign) *run,
			      struct key key, const char *options, const struct bytes *in)
{
	struct bytes out = { .length = sizeof(out.data) };
	EVP_PKEY_CTX *context = context_for(key);

	if (init(context) <= 0 || !configure(context, options) ||
	    run(context, out.data, &out.length, in->data, in->length) <= 0)
		out.length = 0;
	EVP_PKEY_CTX_free(context);
	return out;
}

struct bytes sign(struct key key, const char *digest, const char *options, struct bytes message)
{
	struct bytes out = { .length = sizeof(out.data) };
	EVP_PKEY_CTX *context;
	EVP_MD_CTX *hashing;

	if (!digest)
		return transform(EVP_PKEY_sign_init, EVP_PKEY_sign, key, options, &message);
	hashing = EVP_MD_CTX_new();
	if (EVP_DigestSignInit_ex(hashing, &context, digest, key.library, NULL, key.pkey, NULL) <=
		    0 ||
	    !configure(context, options) ||
	    EVP_DigestSign(hashing, out.data, &out.length, message.data, message.length) <= 0)
		out.length = 0;
	EVP_MD_CTX_free(hashing);
	return out;
}

bool verify(struct key key, const char *digest, const char *options, struct bytes message,
	    struct bytes signature)
{
	EVP_PKEY_CTX *context;
	EVP_MD_CTX *hashing;
	bool good;

	if (!digest) {
		context = context_for(key);
		good = EVP_PKEY_verify_init(context) > 0 && configure(context, options) &&
		       EVP_PKEY_verify(context, signature.data, signature.length, message.data,
				       message.length) > 0;
		EVP_PKEY_CTX_free(context);
		return good;
	}
	hashing = EVP_MD_CTX_new();
	good = EVP_DigestVerifyInit_ex(hashing, &context, digest, key.library, NULL, key.pkey,
				       NULL) > 0 &&
	       configure(context, options) &&
	       EVP_DigestVerify(hashing, signature.data, signature.length, message.data,
				message.length) > 0;
	EVP_MD_CTX_free(hashing);
	return good;
}

struct bytes encipher(struct key key, const char *options, struct bytes message)
{
	return transform(EVP_PKEY_encrypt_init, EVP_PKEY_encrypt, key, options, &message);
}

struct bytes decipher(struct key key, const char *options, struct bytes ciphertext)
{
	return transform(EVP_PKEY_decrypt_init, EVP_PKEY_decrypt, key, options, &ciphertext);
}

struct bytes derive(struct key key, const char *options, struct key peer)
{
	struct bytes out = { .length = sizeof(out.data) };
	EVP_PKEY_CTX *context = context_for(key);

	if (EVP_PKEY_derive_init(context) <= 0 || !configure(context, options) ||
	    EVP_PKEY_derive_set_peer(context, peer.pkey) <= 0 ||
	    EVP_PKEY_derive(context, out.data, &out.length) <= 0)
		out.length = 0;
	EVP_PKEY_CTX_free(context);
	return out;
}

struct key generate(OSSL_LIB_CTX *library, const char *algorithm, const char *options)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, algorithm, NULL);
	EVP_PKEY *pkey = NULL;

	if (EVP_PKEY_keygen_init(context) > 0 && configure(context, options))
		EVP_PKEY_keygen(context, &pkey);
	EVP_PKEY_CTX_free(context);
	return keep(library, pkey);
}
