// SPDX-License-Identifier: BSD-2-Clause
#include "operation.h"

struct operation *operation_wrap(struct provider *provider,
				 const struct software_context *functions, void *data)
{
	struct operation *operation;

	if (!data)
		return NULL;
	operation = OPENSSL_zalloc(sizeof(*operation));
	if (!operation) {
		functions->destroy(data);
		return NULL;
	}
	operation->provider = provider;
	operation->functions = functions;
	operation->software = data;
	return operation;
}

void operation_free(void *context)
{
	struct operation *operation = context;

	if (!operation)
		return;
	operation->functions->destroy(operation->software);
	EVP_MD_CTX_free(operation->hashing);
	key_put(operation->peer);
	key_put(operation->key);
	OPENSSL_free(operation);
}

void *operation_dup(void *context)
{
	const struct operation *operation = context;
	struct operation *copy = operation_wrap(operation->provider, operation->functions,
						operation->functions->dup(operation->software));

	if (!copy)
		return NULL;
	key_hold(&copy->key, operation->key);
	key_hold(&copy->peer, operation->peer);
	copy->keep_zeros = operation->keep_zeros;
	copy->plan = operation->plan;
	if (!operation->hashing)
		return copy;

	copy->hashing = EVP_MD_CTX_new();
	if (copy->hashing && EVP_MD_CTX_copy_ex(copy->hashing, operation->hashing))
		return copy;
	operation_free(copy);
	return NULL;
}

int operation_get_params(void *context, OSSL_PARAM params[])
{
	struct operation *operation = context;

	return operation->functions->get_params(operation->software, params);
}

int operation_set_params(void *context, const OSSL_PARAM params[])
{
	struct operation *operation = context;

	return operation->functions->set_params(operation->software, params);
}

const OSSL_PARAM *operation_list(OSSL_FUNC_signature_gettable_ctx_params_fn *list,
				 const struct operation *operation, const struct provider *provider)
{
	return list(operation ? operation->software : NULL, provider->software_ctx);
}
