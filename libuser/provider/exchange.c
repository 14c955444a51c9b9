// SPDX-License-Identifier: BSD-2-Clause
/* Key agreement: ECDH, X25519 and DH. */
#include <openssl/kdf.h>
#include <string.h>
#include <sys/param.h>

#include "shared/digest.h"
#include "libuser/base/secret_memory.h"
#include "shared/offload.h"
#include "shared/operation.h"
#include "shared/values.h"

static const struct software_exchange *functions_of(const struct operation *operation)
{
	const struct software *software = software_of(operation);

	if (operation->functions == &software->ecdh.context)
		return &software->ecdh;
	return operation->functions == &software->dh.context ? &software->dh : &software->x25519;
}

static void *create(struct provider *provider, const struct software_exchange *functions)
{
	return operation_wrap(provider, &functions->context,
			      functions->create(provider->software_ctx));
}

static void *ecdh_create(void *context)
{
	struct provider *provider = context;

	return create(provider, &provider->software->ecdh);
}

static void *x25519_create(void *context)
{
	struct provider *provider = context;

	return create(provider, &provider->software->x25519);
}

static void *dh_create(void *context)
{
	struct provider *provider = context;

	return create(provider, &provider->software->dh);
}

/* The one parameter that the default provider does not give back. */
static int note_padding(struct operation *operation, const OSSL_PARAM params[])
{
	const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, OSSL_EXCHANGE_PARAM_PAD);
	unsigned int pad;

	if (param && OSSL_PARAM_get_uint(param, &pad))
		operation->keep_zeros = pad;
	return 1;
}

static int set_params(void *operation, const OSSL_PARAM params[])
{
	return operation_set_params(operation, params) && note_padding(operation, params);
}

static int init(void *context, void *keydata, const OSSL_PARAM params[])
{
	struct operation *operation = context;
	struct key *key = keydata;

	key_hold(&operation->key, key);
	return key && functions_of(operation)->init(operation->software, key->software, params) &&
	       note_padding(operation, params);
}

static int set_peer(void *context, void *keydata)
{
	struct operation *operation = context;
	struct key *peer = keydata;

	if (!peer || peer->kind != operation->key->kind ||
	    !functions_of(operation)->set_peer(operation->software, peer->software))
		return 0;
	key_hold(&operation->peer, peer);
	return 1;
}

static bool has_kdf(struct operation *operation)
{
	char name[KEY_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_TYPE, name, sizeof(name)),
		OSSL_PARAM_END,
	};

	return operation->key->kind != KIND_X25519 &&
	       (!operation_get_params(operation, params) || *name);
}

/* Touches every byte, wherever the zeros end. */
static size_t leading_zeros(const uint8_t *number, size_t length)
{
	volatile size_t count = 0, still_zero = 1;

	for (size_t i = 0; i < length; i++) {
		still_zero &= !number[i];
		count += still_zero;
	}
	return count;
}

static enum outcome agree(struct operation *operation, uint8_t *out, size_t *length, size_t room)
{
	size_t size = values_shape(operation->key).size, skip = 0;
	uint8_t buffer[KEY_MAX_BYTES], *secret = secret_alloc(size);
	struct keyway_field peer = values_public(operation->peer, buffer);
	struct keyway_request request = {
		.operation = KEYWAY_AGREE,
		.in = peer.data,
		.length = peer.length,
		.out = secret,
		.room = size,
	};
	enum outcome outcome;

	if (!secret)
		return offload_no_memory(operation->key, PART_AGREEING);
	outcome = offload(operation->key, PART_AGREEING, &request);
	if (outcome == OUTCOME_DONE) {
		if (operation->key->kind == KIND_DH && !operation->keep_zeros)
			skip = leading_zeros(secret, size);
		*length = MIN(size - skip, room);
		memcpy(out, secret + skip, *length);
	}
	secret_free(secret, size);
	return outcome;
}

/* What the program asked of ECDH's one KDF, which is X9.63's. */
struct kdf_settings {
	char digest[DIGEST_NAME_MAX];
	size_t length;
	void *info;
	size_t info_length;
};

static bool read_kdf_settings(struct operation *operation, struct kdf_settings *settings)
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_ptr(OSSL_EXCHANGE_PARAM_KDF_UKM, &settings->info, 0),
		OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_DIGEST, settings->digest,
				       sizeof(settings->digest)),
		OSSL_PARAM_size_t(OSSL_EXCHANGE_PARAM_KDF_OUTLEN, &settings->length),
		OSSL_PARAM_END,
	};

	if (!operation_get_params(operation, params))
		return false;
	settings->info_length = settings->info ? params[0].return_size : 0;
	return *settings->digest;
}

static bool run_kdf(const struct provider *provider, struct kdf_settings *settings, uint8_t *secret,
		    size_t length, uint8_t *out)
{
	EVP_KDF *kdf = EVP_KDF_fetch(provider->libctx, OSSL_KDF_NAME_X963KDF, NULL);
	EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);
	OSSL_PARAM params[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, settings->digest, 0),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, secret, length),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, settings->info, settings->info_length),
		OSSL_PARAM_END,
	};
	bool derived = context && EVP_KDF_derive(context, out, settings->length, params) > 0;

	EVP_KDF_CTX_free(context);
	EVP_KDF_free(kdf);
	return derived;
}

/* The card agrees on the secret, and the CPU hashes it. */
static enum outcome agree_with_kdf(struct operation *operation, uint8_t *out, size_t *length,
				   size_t room)
{
	struct kdf_settings settings = {};
	enum outcome outcome;
	uint8_t *secret;
	size_t size = 0;

	if (operation->key->kind != KIND_EC || !read_kdf_settings(operation, &settings))
		return offload_lacking(operation->key, PART_AGREEING,
				       "this key derivation function");
	/* The default provider refuses that before it looks at the key. */
	if (settings.length > room)
		return OUTCOME_SOFTWARE;
	secret = secret_alloc(CURVE_MAX_BYTES);
	if (!secret)
		return offload_no_memory(operation->key, PART_AGREEING);

	outcome = agree(operation, secret, &size, CURVE_MAX_BYTES);
	if (outcome == OUTCOME_DONE && !run_kdf(operation->provider, &settings, secret, size, out))
		outcome = OUTCOME_FAILED;
	if (outcome == OUTCOME_DONE)
		*length = settings.length;
	secret_free(secret, CURVE_MAX_BYTES);
	return outcome;
}

static int derive(void *context, unsigned char *out, size_t *length, size_t room)
{
	struct operation *operation = context;
	struct key *key = operation->key;
	enum outcome outcome = OUTCOME_SOFTWARE;

	/* Only ECDH cuts a secret to fit. */
	if (out && operation->peer) {
		if (has_kdf(operation))
			outcome = agree_with_kdf(operation, out, length, room);
		else if (room >= (key->kind == KIND_EC ? 1 : values_shape(key).size))
			outcome = agree(operation, out, length, room);
	}
	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return functions_of(operation)->derive(operation->software, out, length, room);
}

DEFINE_PARAM_LISTS(ecdh)
DEFINE_PARAM_LISTS(dh)

#define EXCHANGE_FUNCTIONS(name)                                                            \
	DISPATCH(KEYEXCH_NEWCTX, name##_create), DISPATCH(KEYEXCH_FREECTX, operation_free), \
		DISPATCH(KEYEXCH_DUPCTX, operation_dup), DISPATCH(KEYEXCH_INIT, init),      \
		DISPATCH(KEYEXCH_SET_PEER, set_peer), DISPATCH(KEYEXCH_DERIVE, derive)

#define PARAM_FUNCTIONS(name)                                           \
	DISPATCH(KEYEXCH_GET_CTX_PARAMS, operation_get_params),         \
		DISPATCH(KEYEXCH_GETTABLE_CTX_PARAMS, name##_gettable), \
		DISPATCH(KEYEXCH_SET_CTX_PARAMS, set_params),           \
		DISPATCH(KEYEXCH_SETTABLE_CTX_PARAMS, name##_settable)

static const OSSL_DISPATCH ecdh_functions[] = { EXCHANGE_FUNCTIONS(ecdh),
						PARAM_FUNCTIONS(ecdh),
						{} };
static const OSSL_DISPATCH x25519_functions[] = { EXCHANGE_FUNCTIONS(x25519), {} };
static const OSSL_DISPATCH dh_functions[] = { EXCHANGE_FUNCTIONS(dh), PARAM_FUNCTIONS(dh), {} };

const OSSL_ALGORITHM exchange_algorithms[] = {
	{ "ECDH", PROPERTIES, ecdh_functions, "Keyway ECDH" },
	{ "X25519", PROPERTIES, x25519_functions, "Keyway X25519" },
	{ "DH", PROPERTIES, dh_functions, "Keyway DH" },
	{},
};
