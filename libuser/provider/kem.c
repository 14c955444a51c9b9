// SPDX-License-Identifier: BSD-2-Clause
/* Key encapsulation. */
#include "alg/families.h"
#include "dispatch.h"

static int encapsulate(void *context, unsigned char *out, size_t *out_length, unsigned char *secret,
		       size_t *secret_length)
{
	struct operation *operation = context;
	OSSL_FUNC_kem_encapsulate_fn *on_cpu = SOFTWARE(operation, KEM_ENCAPSULATE);
	enum outcome outcome = OUTCOME_SOFTWARE;

	if (!key_is_rsa(operation->key))
		outcome = ml_kem_encapsulate(operation, out, out_length, secret, secret_length);
	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return on_cpu(operation->software, out, out_length, secret, secret_length);
}

static int decapsulate(void *context, unsigned char *out, size_t *out_length,
		       const unsigned char *in, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_kem_decapsulate_fn *on_cpu = SOFTWARE(operation, KEM_DECAPSULATE);
	enum outcome outcome;

	if (key_is_rsa(operation->key))
		return rsa_decapsulate(operation, out, out_length, in, length);
	outcome = ml_kem_decapsulate(operation, out, out_length,
				     (struct keyway_field){ in, length });
	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return on_cpu(operation->software, out, out_length, in, length);
}

static int note_randomness(struct operation *operation, const OSSL_PARAM params[])
{
	operation->noted.unusual |= !!OSSL_PARAM_locate_const(params, "ikme");
	return 1;
}

static int set_params(void *operation, const OSSL_PARAM params[])
{
	return operation_set_params(operation, params) && note_randomness(operation, params);
}

static int encapsulate_init(void *operation, void *key, const OSSL_PARAM params[])
{
	return operation_start(operation, OSSL_FUNC_KEM_ENCAPSULATE_INIT, key, params) &&
	       note_randomness(operation, params);
}

/* The default provider's ML-KEM would refuse a sealed key, of which it has only the public part. */
static int decapsulate_init(void *operation, void *keydata, const OSSL_PARAM params[])
{
	struct key *key = keydata;

	if (key && key->blob && !key_is_rsa(key))
		return operation_start(operation, OSSL_FUNC_KEM_ENCAPSULATE_INIT, key, NULL);
	return operation_start(operation, OSSL_FUNC_KEM_DECAPSULATE_INIT, key, params);
}

#define DEFINE_KEM(name)                                          \
	DEFINE_CREATE(KEM, name)                                  \
	DEFINE_PARAM_LISTS(name)                                  \
	static const OSSL_DISPATCH name##_functions[] = {         \
		CONTEXT_FUNCTIONS(KEM, name),                     \
		PARAM_FUNCTIONS(KEM, name, set_params),           \
		DISPATCH(KEM_ENCAPSULATE_INIT, encapsulate_init), \
		DISPATCH(KEM_ENCAPSULATE, encapsulate),           \
		DISPATCH(KEM_DECAPSULATE_INIT, decapsulate_init), \
		DISPATCH(KEM_DECAPSULATE, decapsulate),           \
		{},                                               \
	}

DEFINE_KEM(kem);
DEFINE_KEM(ml_kem_768);
DEFINE_KEM(ml_kem_1024);

const OSSL_ALGORITHM kem_algorithms[] = {
	{ "ML-KEM-768", PROPERTIES, ml_kem_768_functions, "Keyway ML-KEM-768" },
	{ "ML-KEM-1024", PROPERTIES, ml_kem_1024_functions, "Keyway ML-KEM-1024" },
	{ "RSA", PROPERTIES, kem_functions, "Keyway RSA key encapsulation" },
	{},
};
