// SPDX-License-Identifier: BSD-2-Clause
/* Key encapsulation with RSA. Its one mode, RSASVE, is raw RSA on a random number. */
#include "shared/offload.h"
#include "shared/operation.h"

static void *create(void *context)
{
	struct provider *provider = context;
	const struct software_kem *functions = &provider->software->kem;

	return operation_wrap(provider, &functions->context,
			      functions->create(provider->software_ctx));
}

static int start(struct operation *operation, OSSL_FUNC_kem_encapsulate_init_fn *init,
		 struct key *key, const OSSL_PARAM params[])
{
	key_hold(&operation->key, key);
	return key && init(operation->software, key->software, params);
}

static int encapsulate_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return start(operation, software_of(operation)->kem.encapsulate_init, key, params);
}

static int decapsulate_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return start(operation, software_of(operation)->kem.decapsulate_init, key, params);
}

static int encapsulate(void *context, unsigned char *out, size_t *out_length, unsigned char *secret,
		       size_t *secret_length)
{
	struct operation *operation = context;

	return software_of(operation)->kem.encapsulate(operation->software, out, out_length, secret,
						       secret_length);
}

/* Only a sealed key goes to the card. */
static int decapsulate(void *context, unsigned char *out, size_t *out_length,
		       const unsigned char *in, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_kem_decapsulate_fn *on_cpu = software_of(operation)->kem.decapsulate;
	struct keyway_request request = {
		.operation = KEYWAY_DECRYPT,
		.in = in,
		.length = length,
		.out = out,
	};
	int result;

	if (!out || !operation->key->blob)
		return on_cpu(operation->software, out, out_length, in, length);
	/* Asking for the size also checks the mode. */
	result = on_cpu(operation->software, NULL, &request.room, in, length);
	if (result <= 0)
		return result;
	if (out_length && *out_length < request.room)
		request.room = *out_length;
	if (offload(operation->key, PART_PRIVATE, &request) != OUTCOME_DONE)
		return 0;
	if (out_length)
		*out_length = request.result;
	return 1;
}

DEFINE_PARAM_LISTS(kem)

static const OSSL_DISPATCH functions[] = {
	DISPATCH(KEM_NEWCTX, create),
	DISPATCH(KEM_FREECTX, operation_free),
	DISPATCH(KEM_DUPCTX, operation_dup),
	DISPATCH(KEM_ENCAPSULATE_INIT, encapsulate_init),
	DISPATCH(KEM_ENCAPSULATE, encapsulate),
	DISPATCH(KEM_DECAPSULATE_INIT, decapsulate_init),
	DISPATCH(KEM_DECAPSULATE, decapsulate),
	DISPATCH(KEM_GET_CTX_PARAMS, operation_get_params),
	DISPATCH(KEM_GETTABLE_CTX_PARAMS, kem_gettable),
	DISPATCH(KEM_SET_CTX_PARAMS, operation_set_params),
	DISPATCH(KEM_SETTABLE_CTX_PARAMS, kem_settable),
	{},
};

const OSSL_ALGORITHM kem_algorithms[] = {
	{ "RSA", PROPERTIES, functions, "Keyway RSA key encapsulation" },
	{},
};
