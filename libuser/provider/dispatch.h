/* SPDX-License-Identifier: BSD-2-Clause */
/* The lists of algorithms that we give OpenSSL, and what their tables of functions share. */
#ifndef KEYWAY_PROVIDER_DISPATCH_H
#define KEYWAY_PROVIDER_DISPATCH_H

#include "shared/operation.h"

/* Each begins with its post-quantum algorithms, which are skipped if OpenSSL lacks them. */
extern const OSSL_ALGORITHM keymgmt_algorithms[];
extern const OSSL_ALGORITHM signature_algorithms[];
extern const OSSL_ALGORITHM cipher_algorithms[];
extern const OSSL_ALGORITHM kem_algorithms[];
extern const OSSL_ALGORITHM exchange_algorithms[];
extern const OSSL_ALGORITHM decoder_algorithms[];
extern const OSSL_ALGORITHM encoder_algorithms[];

#define DISPATCH(id, function)                             \
	{                                                  \
		OSSL_FUNC_##id, (void (*)(void))(function) \
	}

#define DEFINE_INIT(name, start, id)                                           \
	static int name(void *operation, void *key, const OSSL_PARAM params[]) \
	{                                                                      \
		return start(operation, OSSL_FUNC_##id, key, params);          \
	}

/* In these, name is a member of struct software. */
#define DEFINE_CREATE(operation, name)                                     \
	static void *name##_create(void *provider)                         \
	{                                                                  \
		return operation_new(provider, &tables_of(provider)->name, \
				     OSSL_FUNC_##operation##_NEWCTX);      \
	}

#define DEFINE_CREATE_SIGNATURE(name)                                                 \
	static void *name##_create(void *provider, const char *query)                 \
	{                                                                             \
		(void)query;                                                          \
		return operation_new_signature(provider, &tables_of(provider)->name); \
	}

/* OpenSSL also asks for these lists with no context, so each algorithm needs its own pair. */
#define DEFINE_PARAM_LISTS(name)                                                            \
	static const OSSL_PARAM *name##_gettable(void *operation, void *provider)           \
	{                                                                                   \
		return operation_list(tables_of(provider)->name.gettable_params, operation, \
				      provider);                                            \
	}                                                                                   \
	static const OSSL_PARAM *name##_settable(void *operation, void *provider)           \
	{                                                                                   \
		return operation_list(tables_of(provider)->name.settable_params, operation, \
				      provider);                                            \
	}

#define CONTEXT_FUNCTIONS(operation, name)                     \
	DISPATCH(operation##_NEWCTX, name##_create),           \
		DISPATCH(operation##_FREECTX, operation_free), \
		DISPATCH(operation##_DUPCTX, operation_dup)

#define PARAM_FUNCTIONS(operation, name, set)                               \
	DISPATCH(operation##_GET_CTX_PARAMS, operation_get_params),         \
		DISPATCH(operation##_GETTABLE_CTX_PARAMS, name##_gettable), \
		DISPATCH(operation##_SET_CTX_PARAMS, set),                  \
		DISPATCH(operation##_SETTABLE_CTX_PARAMS, name##_settable)

#endif /* KEYWAY_PROVIDER_DISPATCH_H */
