/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each of our keys and contexts wraps one of the default provider's, and calls its functions
 * directly. So parameters, checks and errors are OpenSSL's own, falling back costs no fetch and no
 * copy of the key, and nothing that we ask for can lead back to us.
 */
#ifndef KEYWAY_PROVIDER_INSTANCE_H
#define KEYWAY_PROVIDER_INSTANCE_H

#include <openssl/core_dispatch.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <stdatomic.h>

#include "compat.h"
#include "libuser/ossl/hash.h"
#include "uapi/keyway_algorithms.h"

#define PROPERTIES "provider=keyway"

/* The libcrypto that loaded us, which need not be the one that we are linked with. */
struct core {
	bool is_ours;
	int version; /* as VERSION_OF() gives it */
	OSSL_FUNC_core_get_params_fn *get_settings;
	OSSL_FUNC_core_get_libctx_fn *get_libctx;
	OSSL_FUNC_core_new_error_fn *new_error;
	OSSL_FUNC_core_set_error_debug_fn *set_error_place;
	OSSL_FUNC_core_vset_error_fn *set_error;
	OSSL_FUNC_core_set_error_mark_fn *set_error_mark;
	OSSL_FUNC_core_pop_error_to_mark_fn *pop_errors_to_mark;
	/* These are about the other providers. */
	OSSL_FUNC_provider_register_child_cb_fn *watch;
	OSSL_FUNC_provider_deregister_child_cb_fn *stop_watching;
	OSSL_FUNC_provider_name_fn *name_of;
	OSSL_FUNC_provider_get0_provider_ctx_fn *context_of;
	OSSL_FUNC_provider_get0_dispatch_fn *functions_of;
	OSSL_FUNC_provider_free_fn *release;
};

/* There is one for each library context that loads us. */
struct provider {
	const OSSL_CORE_HANDLE *handle;
	struct core core;
	OSSL_LIB_CTX *libctx; /* a child of the program's */

	/* Kept by watch.c. Once the program has activated the default provider, these two stay. */
	const struct software *software;
	void *software_ctx;
	bool watching;
	char preference[512]; /* the default properties that would prefer us, or "" */
	atomic_bool default_is_active, default_is_excluded;

	bool always; /* offload = always */
	_Atomic(EVP_MD *) digests[HASH_SLOTS];
};

/* provider.c has the text of each. */
enum reason {
	REASON_BAD_SETTING = 1,
	REASON_NO_DEFAULT_PROVIDER,
	REASON_NOT_OFFLOADED,
	REASON_SEALED_UNUSABLE,
	REASON_SEALED_DAMAGED,
	REASON_SEALED_FOR_GOOD,
	REASON_BAD_SIGNATURE,
	REASON_BAD_PADDING,
	REASON_DIGEST_FIXED,
	REASON_SEALED_UNWRITABLE,
	REASON_SEALED_TOO_NEW,
	REASON_SEALED_OTHER_MASTER,
	REASON_SEALED_PREVIOUS_MASTER,
	REASON_SEALED_NO_PERMISSION,
	REASON_SEALED_NO_CARD,
	REASON_SEALED_REVOKED,
	REASON_SEALED_EXPIRED,
};

/* Adds to OpenSSL's error queue. format may be NULL. Returns 0, which is failure to OpenSSL. */
#define provider_error(...) provider_error_at(__FILE_NAME__, __LINE__, __func__, __VA_ARGS__)
int provider_error_at(const char *file, int line, const char *function,
		      const struct provider *provider, enum reason reason, const char *format, ...)
	__attribute__((format(printf, 6, 7)));

/* The same for one of libkeyway's errors about a sealed key. */
int provider_sealed_error(const struct provider *provider, int err);

static inline bool provider_allows_default(const struct provider *provider)
{
	return provider->default_is_active && !provider->default_is_excluded;
}

/* The same, with an error. OpenSSL keeps the algorithms that we offered earlier. */
bool provider_insist_on_default(const struct provider *provider);

#endif /* KEYWAY_PROVIDER_INSTANCE_H */
