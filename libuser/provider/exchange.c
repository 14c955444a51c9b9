// SPDX-License-Identifier: BSD-2-Clause
/* Key agreement. */
#include "dispatch.h"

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

static int init(void *operation, void *key, const OSSL_PARAM params[])
{
	return operation_start(operation, OSSL_FUNC_KEYEXCH_INIT, key, params) &&
	       note_padding(operation, params);
}

static int set_peer(void *context, void *keydata)
{
	struct operation *operation = context;
	OSSL_FUNC_keyexch_set_peer_fn *set = SOFTWARE(operation, KEYEXCH_SET_PEER);
	struct key *peer = keydata;

	if (!peer || peer->algorithm != operation->key->algorithm ||
	    !set(operation->software, peer->software))
		return 0;
	key_hold(&operation->peer, peer);
	return 1;
}

static int derive(void *context, unsigned char *out, size_t *length, size_t room)
{
	struct operation *operation = context;
	OSSL_FUNC_keyexch_derive_fn *on_cpu = SOFTWARE(operation, KEYEXCH_DERIVE);
	enum outcome outcome = OUTCOME_SOFTWARE;

	/* The default provider's X25519 wants a private value even to give the size. */
	if (!out && operation->key->blob && operation->key->algorithm->type == KW_KEY_X25519) {
		*length = kw_key_info(KW_KEY_X25519)->secret_bytes;
		return 1;
	}
	if (out && operation->peer)
		outcome = operation->key->algorithm->derive(operation, out, length, room);
	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return on_cpu(operation->software, out, length, room);
}

DEFINE_CREATE(KEYEXCH, ecdh)
DEFINE_CREATE(KEYEXCH, x25519)
DEFINE_CREATE(KEYEXCH, dh)
DEFINE_PARAM_LISTS(ecdh)
DEFINE_PARAM_LISTS(dh)

#define EXCHANGE_FUNCTIONS(name)                                        \
	CONTEXT_FUNCTIONS(KEYEXCH, name), DISPATCH(KEYEXCH_INIT, init), \
		DISPATCH(KEYEXCH_SET_PEER, set_peer), DISPATCH(KEYEXCH_DERIVE, derive)

static const OSSL_DISPATCH ecdh_functions[] = { EXCHANGE_FUNCTIONS(ecdh),
						PARAM_FUNCTIONS(KEYEXCH, ecdh, set_params),
						{} };
static const OSSL_DISPATCH x25519_functions[] = { EXCHANGE_FUNCTIONS(x25519), {} };
static const OSSL_DISPATCH dh_functions[] = { EXCHANGE_FUNCTIONS(dh),
					      PARAM_FUNCTIONS(KEYEXCH, dh, set_params),
					      {} };

const OSSL_ALGORITHM exchange_algorithms[] = {
	{ "ECDH", PROPERTIES, ecdh_functions, "Keyway ECDH" },
	{ "X25519", PROPERTIES, x25519_functions, "Keyway X25519" },
	{ "DH", PROPERTIES, dh_functions, "Keyway DH" },
	{},
};
