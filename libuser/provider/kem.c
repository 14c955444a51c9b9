// SPDX-License-Identifier: BSD-2-Clause
/* Key encapsulation. */
#include "alg/families.h"
#include "dispatch.h"

static int encapsulate(void *context, unsigned char *out, size_t *out_length, unsigned char *secret,
		       size_t *secret_length)
{
	struct operation *operation = context;
	OSSL_FUNC_kem_encapsulate_fn *on_cpu = SOFTWARE(operation, KEM_ENCAPSULATE);

	return on_cpu(operation->software, out, out_length, secret, secret_length);
}

DEFINE_INIT(encapsulate_init, operation_start, KEM_ENCAPSULATE_INIT)
DEFINE_INIT(decapsulate_init, operation_start, KEM_DECAPSULATE_INIT)
DEFINE_CREATE(KEM, kem)
DEFINE_PARAM_LISTS(kem)

static const OSSL_DISPATCH functions[] = {
	CONTEXT_FUNCTIONS(KEM, kem),
	PARAM_FUNCTIONS(KEM, kem, operation_set_params),
	DISPATCH(KEM_ENCAPSULATE_INIT, encapsulate_init),
	DISPATCH(KEM_ENCAPSULATE, encapsulate),
	DISPATCH(KEM_DECAPSULATE_INIT, decapsulate_init),
	DISPATCH(KEM_DECAPSULATE, rsa_decapsulate),
	{},
};

const OSSL_ALGORITHM kem_algorithms[] = {
	{ "RSA", PROPERTIES, functions, "Keyway RSA key encapsulation" },
	{},
};
