// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <openssl/core_object.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#include "decoder_sealed.h"
#include "libuser/ossl/key_file.h"
#include "libuser/ossl/params.h"
#include "libuser/ossl/sealed_der.h"
#include "shared/card.h"

/* The store drops the errors of the second step, so the first step raises this one again. */
static __thread int last_refusal;

static int refuse(const struct provider *provider, int err)
{
	last_refusal = err;
	return provider_sealed_error(provider, err);
}

static char *type_name(const struct keyway_sealed_info *info)
{
	return (char *)kw_key_info(info->type)->openssl_type;
}

static int pass_blob(struct provider *provider, void *blob, size_t length, OSSL_CALLBACK *callback,
		     void *argument)
{
	struct keyway_sealed_info info;
	int err = keyway_sealed_inspect(blob, length, &info), type = OSSL_OBJECT_PKEY, ok;
	OSSL_PARAM params[] = {
		OSSL_PARAM_END,
		OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
		OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_STRUCTURE, SEALED_STRUCTURE,
						 0),
		OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_DATA, blob, length),
		OSSL_PARAM_END,
	};

	if (err)
		return refuse(provider, err);
	if (!type_name(&info) ||
	    (kw_key_info(info.type)->openssl_seed && !provider->software->has_post_quantum))
		return provider_error(provider, REASON_SEALED_UNUSABLE,
				      "this OpenSSL has no %s keys", kw_key_info(info.type)->title);
	params[0] = OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, type_name(&info),
						     0);
	last_refusal = 0;
	ok = callback(params, argument);
	return last_refusal ? refuse(provider, last_refusal) : ok;
}

/* Returns the blob's length, or 0 if the input is something else. */
static size_t read_der(struct provider *provider, OSSL_CORE_BIO *core_bio,
		       uint8_t blob[KEYWAY_SEALED_MAX])
{
	BIO *bio = BIO_new_from_core_bio(provider->libctx, core_bio);
	size_t length = 0, der_length = 0;
	uint8_t der[SEALED_DER_MAX];

	if (bio && BIO_read_ex(bio, der, sizeof(der), &der_length))
		length = sealed_der_unwrap(der, der_length, blob);
	/* It may be someone's plain private key. */
	OPENSSL_cleanse(der, der_length);
	BIO_free(bio);
	return length;
}

int decode_sealed_der(struct provider *provider, OSSL_CORE_BIO *core_bio, OSSL_CALLBACK *callback,
		      void *argument)
{
	uint8_t blob[KEYWAY_SEALED_MAX];
	size_t length = read_der(provider, core_bio, blob);

	return !length || pass_blob(provider, blob, length, callback, argument);
}

int decode_sealed_pem(struct provider *provider, OSSL_CORE_BIO *core_bio, OSSL_CALLBACK *callback,
		      void *argument)
{
	BIO *bio = BIO_new_from_core_bio(provider->libctx, core_bio);
	uint8_t blob[KEYWAY_SEALED_MAX];
	struct key_block block;
	size_t length = 0;
	bool found;
	int ok = 1;

	if (!bio)
		return 0;
	/* If the core is another libcrypto, nobody would take these errors off our queue. */
	ERR_set_mark();
	found = key_block_read_pem(bio, &block);
	ERR_pop_to_mark();
	if (found && key_block_is_sealed(&block))
		ok = pass_blob(provider, block.bytes, block.length, callback, argument);
	else if (found && !strcmp(block.label, PEM_STRING_PKCS8INF))
		length = sealed_der_unwrap(block.bytes, block.length, blob);
	if (length)
		ok = pass_blob(provider, blob, length, callback, argument);
	key_block_wipe(&block);
	BIO_free(bio);
	return ok;
}

/* A server must refuse to start with a key that would fail every handshake. */
static bool prove(struct provider *provider, const void *blob, size_t length)
{
	struct keyway *keyway;
	int err = card_context(&keyway);

	if (!err)
		err = keyway_sealed_check(keyway, blob, length);
	return !err || refuse(provider, err);
}

static int pass_key(struct provider *provider, const struct algorithm *algorithm,
		    const struct keyway_sealed_info *info, const void *blob, size_t length,
		    OSSL_CALLBACK *callback, void *argument)
{
	struct key *key = key_new(provider, algorithm);
	struct public_params public;
	int ok = 0;

	if (!key)
		return 0;
	if (!params_from_public_fields(&public, kw_key_info(info->type), info->fields) ||
	    !key_import(key, EVP_PKEY_PUBLIC_KEY, public.params)) {
		refuse(provider, -EILSEQ);
	} else if (prove(provider, blob, length)) {
		key->blob = OPENSSL_memdup(blob, length);
		key->blob_length = length;
		ok = key->blob && key_offer(key, type_name(info), callback, argument);
	}
	key_put(key);
	return ok;
}

/*
 * Takes only the kind that the decoder is named for. For another, OpenSSL may pick a key manager
 * that is not ours, and then calls an export function that no sealed key can have.
 */
int decode_sealed_key(struct provider *provider, OSSL_CORE_BIO *core_bio, OSSL_CALLBACK *callback,
		      void *argument, const struct algorithm *algorithm)
{
	uint8_t blob[KEYWAY_SEALED_MAX];
	size_t length = read_der(provider, core_bio, blob);
	struct keyway_sealed_info info;
	int err;

	if (!length)
		return 1;
	err = keyway_sealed_inspect(blob, length, &info);
	if (err)
		return refuse(provider, err);
	if (algorithm->type ? (int)info.type != (int)algorithm->type :
			      kw_key_info(info.type)->family != algorithm->family)
		return 1;
	return pass_key(provider, algorithm, &info, blob, length, callback, argument);
}
