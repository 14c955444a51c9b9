// SPDX-License-Identifier: BSD-2-Clause
#include "operation.h"

struct operation *operation_wrap(struct provider *provider,
				 const struct software_operation *functions, void *data)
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

struct operation *operation_new(struct provider *provider,
				const struct software_operation *functions, int id)
{
	OSSL_FUNC_keyexch_newctx_fn *create = software_function(functions->table, id);

	return operation_wrap(provider, functions, create(provider->software_ctx));
}

struct operation *operation_new_signature(struct provider *provider,
					  const struct software_operation *functions)
{
	OSSL_FUNC_signature_newctx_fn *create = FUNCTION(functions->table, SIGNATURE_NEWCTX);

	return operation_wrap(provider, functions, create(provider->software_ctx, NULL));
}

int operation_start(struct operation *operation, int id, struct key *key, const OSSL_PARAM params[])
{
	OSSL_FUNC_keyexch_init_fn *init = software_function(operation->functions->table, id);

	key_hold(&operation->key, key);
	return key && init(operation->software, key->software, params);
}

bool operation_has_kdf(struct operation *operation)
{
	char name[KEY_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_TYPE, name, sizeof(name)),
		OSSL_PARAM_END,
	};

	return !operation_get_params(operation, params) || *name;
}

void operation_free(void *context)
{
	struct operation *operation = context;

	if (!operation)
		return;
	operation->functions->destroy(operation->software);
	EVP_MD_CTX_free(operation->hashing);
	OPENSSL_free(operation->noted.context);
	key_put(operation->peer);
	key_put(operation->key);
	OPENSSL_free(operation);
}

void *operation_dup(void *context)
{
	const struct operation *operation = context;
	const struct noted_params *noted = &operation->noted;
	struct operation *copy = NULL;

	if (operation->functions->dup)
		copy = operation_wrap(operation->provider, operation->functions,
				      operation->functions->dup(operation->software));
	if (!copy)
		return NULL;
	key_hold(&copy->key, operation->key);
	key_hold(&copy->peer, operation->peer);
	copy->keep_zeros = operation->keep_zeros;
	copy->plan = operation->plan;
	copy->noted = *noted;
	copy->noted.context = noted->context_length ?
				      OPENSSL_memdup(noted->context, noted->context_length) :
				      NULL;
	copy->hashing = operation->hashing ? EVP_MD_CTX_new() : NULL;
	if ((!noted->context_length || copy->noted.context) &&
	    (!operation->hashing ||
	     (copy->hashing && EVP_MD_CTX_copy_ex(copy->hashing, operation->hashing))))
		return copy;
	operation_free(copy);
	return NULL;
}

int operation_get_params(void *context, OSSL_PARAM params[])
{
	struct operation *operation = context;

	return operation->functions->get_params &&
	       operation->functions->get_params(operation->software, params);
}

int operation_set_params(void *context, const OSSL_PARAM params[])
{
	struct operation *operation = context;

	return operation->functions->set_params &&
	       operation->functions->set_params(operation->software, params);
}

const OSSL_PARAM *operation_list(OSSL_FUNC_signature_gettable_ctx_params_fn *list,
				 const struct operation *operation, const struct provider *provider)
{
	return list ? list(operation ? operation->software : NULL, provider->software_ctx) : NULL;
}

int operation_sign(struct operation *operation, OSSL_FUNC_signature_sign_fn *on_cpu,
		   unsigned char *out, size_t *out_length, size_t room, struct keyway_field in)
{
	enum outcome outcome = OUTCOME_SOFTWARE;

	if (out)
		outcome = operation->key->algorithm->sign(operation, out, out_length, room, in);
	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return on_cpu(operation->software, out, out_length, room, in.data, in.length);
}

int operation_verify(struct operation *operation, OSSL_FUNC_signature_verify_fn *on_cpu,
		     struct keyway_field signature, struct keyway_field in)
{
	enum outcome outcome = operation->key->algorithm->verify(operation, signature, in);

	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return on_cpu(operation->software, signature.data, signature.length, in.data, in.length);
}
