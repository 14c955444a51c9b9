// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads sealed keys. OpenSSL's file store knows only two steps, from PEM to "DER" and from that
 * to a key, so the blob stands in for DER.
 */
#include <openssl/core_object.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#include "decoder.h"
#include "values.h"

static char *type_name(const struct keyway_sealed_info *info)
{
	return info->type == KEYWAY_KEY_RSA ? "RSA" : "EC";
}

static int pass_blob(struct provider *provider, void *blob, size_t length, OSSL_CALLBACK *callback,
		     void *argument)
{
	struct keyway_sealed_info info;
	int err = keyway_sealed_inspect(blob, length, &info), type = OSSL_OBJECT_PKEY;
	OSSL_PARAM params[] = {
		OSSL_PARAM_END,
		OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
		OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_STRUCTURE, SEALED_STRUCTURE,
						 0),
		OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_DATA, blob, length),
		OSSL_PARAM_END,
	};

	if (err)
		return provider_error(provider, REASON_SEALED_UNREADABLE, "%s",
				      keyway_strerror(err));
	params[0] = OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, type_name(&info),
						     0);
	return callback(params, argument);
}

int decode_sealed_pem(void *context, OSSL_CORE_BIO *core_bio, int selection,
		      OSSL_CALLBACK *callback, void *argument,
		      OSSL_PASSPHRASE_CALLBACK *ask_passphrase, void *passphrase_argument)
{
	struct provider *provider = context;
	BIO *bio = BIO_new_from_core_bio(provider->libctx, core_bio);
	char *label = NULL, *header = NULL;
	unsigned char *data = NULL;
	long length = 0;
	int ok = 1;

	(void)selection;
	(void)ask_passphrase;
	(void)passphrase_argument;
	if (!bio)
		return 0;
	/* It may be someone's plain private key. */
	if (PEM_read_bio_ex(bio, &label, &header, &data, &length,
			    PEM_FLAG_SECURE | PEM_FLAG_EAY_COMPATIBLE) > 0 &&
	    !strcmp(label, KEYWAY_SEALED_PEM))
		ok = pass_blob(provider, data, length, callback, argument);
	OPENSSL_secure_clear_free(data, length);
	OPENSSL_secure_free(header);
	OPENSSL_secure_free(label);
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

static int pass_key(struct provider *provider, const struct keyway_sealed_info *info,
		    const void *blob, size_t length, OSSL_CALLBACK *callback, void *argument)
{
	struct key *key = key_new(provider, info->type == KEYWAY_KEY_RSA ? KIND_RSA : KIND_EC);
	int ok = 0;

	if (!key)
		return 0;
	if (import_public(key, info)) {
		key->blob = OPENSSL_memdup(blob, length);
		key->blob_length = length;
		ok = key->blob && decoder_pass_key(key, type_name(info), callback, argument);
	} else {
		provider_error(provider, REASON_SEALED_UNREADABLE, "its public key is damaged");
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
	BIO *bio = BIO_new_from_core_bio(provider->libctx, core_bio);
	struct keyway_sealed_info info;
	uint8_t blob[KEYWAY_SEALED_MAX];
	size_t length = 0;
	int ok = 1;

	if (!bio)
		return 0;
	if (BIO_read_ex(bio, blob, sizeof(blob), &length) &&
	    !keyway_sealed_inspect(blob, length, &info) && rsa == (info.type == KEYWAY_KEY_RSA))
		ok = pass_key(provider, &info, blob, length, callback, argument);
	OPENSSL_cleanse(blob, length);
	BIO_free(bio);
	return ok;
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
