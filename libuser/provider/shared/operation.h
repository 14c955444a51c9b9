/* SPDX-License-Identifier: BSD-2-Clause */
/* The context of a signature, a cipher or an exchange, and the calls that they share. */
#ifndef KEYWAY_PROVIDER_OPERATION_H
#define KEYWAY_PROVIDER_OPERATION_H

#include "key.h"

/* A signature's parameters, as last read from the default provider. */
struct signature_plan {
	bool known;
	const char *lacking; /* why the card cannot do it, or NULL */
	size_t digest_size;  /* 0 for any */
	struct keyway_padding padding;
};

struct operation {
	struct provider *provider;
	const struct software_context *functions;
	void *software;
	struct key *key;
	struct key *peer;	    /* exchanges */
	bool keep_zeros;	    /* DH */
	EVP_MD_CTX *hashing;	    /* signatures of a whole message */
	struct signature_plan plan; /* signatures */
};

static inline const struct software *software_of(const struct operation *operation)
{
	return operation->provider->software;
}

/* Takes over data, and returns NULL if that is NULL. */
struct operation *operation_wrap(struct provider *provider,
				 const struct software_context *functions, void *data);

OSSL_FUNC_signature_freectx_fn operation_free;
OSSL_FUNC_signature_dupctx_fn operation_dup;
OSSL_FUNC_signature_get_ctx_params_fn operation_get_params;
OSSL_FUNC_signature_set_ctx_params_fn operation_set_params;

/* OpenSSL also asks for these lists with no context, so each algorithm needs its own pair. */
#define DEFINE_PARAM_LISTS(name)                                                         \
	static const OSSL_PARAM *name##_gettable(void *operation, void *provider)        \
	{                                                                                \
		return operation_list(tables_of(provider)->name.context.gettable_params, \
				      operation, provider);                              \
	}                                                                                \
	static const OSSL_PARAM *name##_settable(void *operation, void *provider)        \
	{                                                                                \
		return operation_list(tables_of(provider)->name.context.settable_params, \
				      operation, provider);                              \
	}

const OSSL_PARAM *operation_list(OSSL_FUNC_signature_gettable_ctx_params_fn *list,
				 const struct operation *operation,
				 const struct provider *provider);

#endif /* KEYWAY_PROVIDER_OPERATION_H */
