// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads sealed keys. OpenSSL's file store knows only two steps, from PEM to "DER" and from that
 * to a key, so the blob stands in for DER.
 */
#include <errno.h>
#include <openssl/core_object.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#include "shared/card.h"
#include "decoder_sealed.h"
#include "libuser/ossl/key_file.h"
#include "libuser/ossl/sealed_der.h"
#include "shared/values.h"

/* The store drops the errors of the second step, so the first step raises this one again. */
static __thread int last_refusal;

static int refuse(const struct provider *provider, int err)
{
	last_refusal = err;
	return provider_sealed_error(provider, err);
}

static char *type_name(const struct keyway_sealed_info *info)
{
	return info->type == KEYWAY_KEY_RSA ? "RSA" : "EC";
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

int decode_sealed_der(void *context, OSSL_CORE_BIO *core_bio, int selection,
		      OSSL_CALLBACK *callback, void *argument,
		      OSSL_PASSPHRASE_CALLBACK *ask_passphrase, void *passphrase_argument)
{
	uint8_t blob[KEYWAY_SEALED_MAX];
	size_t length = read_der(context, core_bio, blob);

	(void)selection;
	(void)ask_passphrase;
	(void)passphrase_argument;
	return !length || pass_blob(context, blob, length, callback, argument);
}

int decode_sealed_pem(void *context, OSSL_CORE_BIO *core_bio, int selection,
		      OSSL_CALLBACK *callback, void *argument,
		      OSSL_PASSPHRASE_CALLBACK *ask_passphrase, void *passphrase_argument)
{
	struct provider *provider = context;
	BIO *bio = BIO_new_from_core_bio(provider->libctx, core_bio);
	uint8_t blob[KEYWAY_SEALED_MAX];
	struct key_block block;
	size_t length = 0;
	bool found;
	int ok = 1;

	(void)selection;
	(void)ask_passphrase;
	(void)passphrase_argument;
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

static bool import_public(struct key *key, const struct keyway_sealed_info *info)
{
	static const char *const rsa_names[] = { OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E };
	uint8_t buffers[2][KEY_MAX_BYTES];
	OSSL_PARAM params[3] = {};

	for (size_t i = 0; i < ARRAY_SIZE(rsa_names) && key_is_rsa(key); i++) {
		const struct keyway_field *field = &info->fields[i];

		if (field->length > sizeof(buffers[i]))
			return false;
		memcpy(buffers[i], field->data, field->length);
		params[i] = values_number(rsa_names[i], buffers[i], field->length);
	}
	if (!key_is_rsa(key))
		values_point(params, info->type, info->fields[KEYWAY_EC_POINT].data, buffers[0]);
	return key_import(key, EVP_PKEY_PUBLIC_KEY, params);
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

static int pass_key(struct provider *provider, const struct keyway_sealed_info *info,
		    const void *blob, size_t length, OSSL_CALLBACK *callback, void *argument)
{
	struct key *key = key_new(provider, info->type == KEYWAY_KEY_RSA ? KIND_RSA : KIND_EC);
	int ok = 0;

	if (!key)
		return 0;
	if (!import_public(key, info)) {
		refuse(provider, -EILSEQ);
	} else if (prove(provider, blob, length)) {
		key->blob = OPENSSL_memdup(blob, length);
		key->blob_length = length;
		ok = key->blob && decoder_pass_key(key, type_name(info), callback, argument);
	}
	key_put(key);
	return ok;
}

/*
 * Takes only the kind that the decoder is named for. For another, OpenSSL may pick a key manager
 * that is not ours, and then calls an export function that no sealed key can have.
 */
static int decode_blob(struct provider *provider, OSSL_CORE_BIO *core_bio, bool rsa,
		       OSSL_CALLBACK *callback, void *argument)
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
	if (rsa != (info.type == KEYWAY_KEY_RSA))
		return 1;
	return pass_key(provider, &info, blob, length, callback, argument);
}

int decode_sealed_rsa(void *context, OSSL_CORE_BIO *core_bio, int selection,
		      OSSL_CALLBACK *callback, void *argument,
		      OSSL_PASSPHRASE_CALLBACK *ask_passphrase, void *passphrase_argument)
{
	(void)selection;
	(void)ask_passphrase;
	(void)passphrase_argument;
	return decode_blob(context, core_bio, true, callback, argument);
}

int decode_sealed_ec(void *context, OSSL_CORE_BIO *core_bio, int selection, OSSL_CALLBACK *callback,
		     void *argument, OSSL_PASSPHRASE_CALLBACK *ask_passphrase,
		     void *passphrase_argument)
{
	(void)selection;
	(void)ask_passphrase;
	(void)passphrase_argument;
	return decode_blob(context, core_bio, false, callback, argument);
}
