// SPDX-License-Identifier: BSD-2-Clause
/* RSA encryption and decryption. */
#include <openssl/prov_ssl.h>
#include <string.h>

#include "shared/digest.h"
#include "shared/offload.h"
#include "shared/operation.h"
#include "legacy/padding.h"
#include "shared/values.h"

static void *create(void *context)
{
	struct provider *provider = context;

	return operation_wrap(provider, &provider->software->cipher.context,
			      provider->software->cipher.create(provider->software_ctx));
}

static int start(struct operation *operation, OSSL_FUNC_asym_cipher_encrypt_init_fn *init,
		 struct key *key, const OSSL_PARAM params[])
{
	key_hold(&operation->key, key);
	return key && init(operation->software, key->software, params);
}

static int encrypt_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return start(operation, software_of(operation)->cipher.encrypt_init, key, params);
}

static int decrypt_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return start(operation, software_of(operation)->cipher.decrypt_init, key, params);
}

/* Returns what the card lacks, or NULL. The label stays the default provider's. */
static const char *read_padding(struct operation *operation, bool decrypting,
				struct keyway_padding *padding)
{
	char digest[DIGEST_NAME_MAX] = "", mgf1[DIGEST_NAME_MAX] = "";
	unsigned int version = 0, version2 = 0, implicit_rejection = 0;
	void *label = NULL;
	int mode = 0;
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_ptr(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, &label, 0),
		OSSL_PARAM_int(OSSL_ASYM_CIPHER_PARAM_PAD_MODE, &mode),
		OSSL_PARAM_utf8_string(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST, digest, sizeof(digest)),
		OSSL_PARAM_utf8_string(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST, mgf1, sizeof(mgf1)),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_TLS_CLIENT_VERSION, &version),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_TLS_NEGOTIATED_VERSION, &version2),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_IMPLICIT_REJECTION, &implicit_rejection),
		OSSL_PARAM_END,
	};

	if (!operation_get_params(operation, params))
		return "these parameters";
	switch (mode) {
	case RSA_NO_PADDING:
		padding->scheme = KEYWAY_PADDING_NONE;
		return NULL;
	case RSA_PKCS1_PADDING:
		padding->scheme = KEYWAY_PADDING_PKCS1;
		/* To ask the CPU only after the card's refusal would tell the sender just as much. */
		if (decrypting && implicit_rejection)
			return "implicit rejection: use OAEP, or rsa_pkcs1_implicit_rejection:0";
		return NULL;
	case RSA_PKCS1_OAEP_PADDING:
		padding->scheme = KEYWAY_PADDING_OAEP;
		padding->hash = digest_for_card(digest);
		padding->mgf1_hash = digest_for_card(mgf1);
		padding->label = (struct keyway_field){ label, label ? params[0].return_size : 0 };
		return padding->hash && padding->mgf1_hash ? NULL : "this digest";
	case RSA_PKCS1_WITH_TLS_PADDING:
		padding->scheme = KEYWAY_PADDING_TLS;
		padding->tls_version = version;
		padding->tls_version2 = version2;
		if (!decrypting || !version || (version | version2) > UINT16_MAX)
			break;
		return NULL;
	}
	return "this padding";
}

static int rsa_encrypt(void *context, unsigned char *out, size_t *out_length, size_t room,
		       const unsigned char *in, size_t length)
{
	struct operation *operation = context;
	size_t size = values_shape(operation->key).size;
	struct keyway_padding padding = {};
	const char *lacking = read_padding(operation, false, &padding);
	struct keyway_request request = {
		.operation = KEYWAY_ENCRYPT,
		.padding = &padding,
		.in = in,
		.length = length,
		.out = out,
		.room = room,
	};
	enum outcome outcome;

	if (!lacking && size && padding.scheme == KEYWAY_PADDING_NONE && length != size)
		lacking = "a way to encrypt input of this length";
	if (!out)
		outcome = OUTCOME_SOFTWARE;
	else if (lacking)
		outcome = offload_lacking(operation->key, PART_PUBLIC, lacking);
	else
		outcome = offload(operation->key, PART_PUBLIC, &request);

	if (outcome == OUTCOME_SOFTWARE)
		return software_of(operation)->cipher.encrypt(operation->software, out, out_length,
							      room, in, length);
	if (outcome == OUTCOME_DONE)
		*out_length = request.result;
	return outcome;
}

static int rsa_decrypt(void *context, unsigned char *out, size_t *out_length, size_t room,
		       const unsigned char *in, size_t length)
{
	struct operation *operation = context;
	size_t size = values_shape(operation->key).size;
	struct keyway_padding padding = {};
	const char *lacking = read_padding(operation, true, &padding);
	uint8_t ciphertext[KEY_MAX_BYTES];
	struct keyway_request request = {
		.operation = KEYWAY_DECRYPT,
		.padding = &padding,
		.in = in,
		.length = length,
		.out = out,
		.room = room,
	};
	enum outcome outcome;

	/* Some senders drop leading zeros, and OpenSSL allows it. */
	if (length && length < size) {
		memset(ciphertext, 0, size - length);
		memcpy(ciphertext + size - length, in, length);
		request.in = ciphertext;
		request.length = size;
	}

	if (!out ||
	    room < (padding.scheme == KEYWAY_PADDING_TLS ? SSL_MAX_MASTER_KEY_LENGTH : size))
		outcome = OUTCOME_SOFTWARE;
	else if (lacking && operation->key->blob && padding.scheme == KEYWAY_PADDING_OAEP)
		return padding_decrypt_oaep(operation, padding.label, out, out_length, in, length);
	else if (lacking)
		outcome = offload_lacking(operation->key, PART_PRIVATE, lacking);
	else
		outcome = offload(operation->key, PART_PRIVATE, &request);

	if (outcome == OUTCOME_SOFTWARE)
		return software_of(operation)->cipher.decrypt(operation->software, out, out_length,
							      room, in, length);
	if (outcome == OUTCOME_DONE)
		*out_length = request.result;
	return outcome;
}

DEFINE_PARAM_LISTS(cipher)

static const OSSL_DISPATCH functions[] = {
	DISPATCH(ASYM_CIPHER_NEWCTX, create),
	DISPATCH(ASYM_CIPHER_FREECTX, operation_free),
	DISPATCH(ASYM_CIPHER_DUPCTX, operation_dup),
	DISPATCH(ASYM_CIPHER_ENCRYPT_INIT, encrypt_init),
	DISPATCH(ASYM_CIPHER_ENCRYPT, rsa_encrypt),
	DISPATCH(ASYM_CIPHER_DECRYPT_INIT, decrypt_init),
	DISPATCH(ASYM_CIPHER_DECRYPT, rsa_decrypt),
	DISPATCH(ASYM_CIPHER_GET_CTX_PARAMS, operation_get_params),
	DISPATCH(ASYM_CIPHER_GETTABLE_CTX_PARAMS, cipher_gettable),
	DISPATCH(ASYM_CIPHER_SET_CTX_PARAMS, operation_set_params),
	DISPATCH(ASYM_CIPHER_SETTABLE_CTX_PARAMS, cipher_settable),
	{},
};

const OSSL_ALGORITHM cipher_algorithms[] = {
	{ "RSA", PROPERTIES, functions, "Keyway RSA encryption" },
	{},
};
