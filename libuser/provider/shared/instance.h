/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each of our keys and contexts wraps one of the default provider's, and calls its functions
 * directly. So parameters, checks and errors are OpenSSL's own, falling back costs no fetch and no
 * copy of the key, and nothing that we ask for can lead back to us.
 */
#ifndef KEYWAY_PROVIDER_PROVIDER_H
#define KEYWAY_PROVIDER_PROVIDER_H

#include <openssl/core_dispatch.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <stdatomic.h>

#include "compat.h"
#include "libuser/lib/keyway.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define DISPATCH(id, function)                             \
	{                                                  \
		OSSL_FUNC_##id, (void (*)(void))(function) \
	}

/* There is one for each library context that loads us. */
struct provider {
	const OSSL_CORE_HANDLE *handle;
	/* The libcrypto that loaded us, which need not be the one that we are linked with. */
	const OSSL_DISPATCH *core;
	bool core_is_ours;
	int core_version; /* as VERSION_OF() gives it */
	OSSL_FUNC_core_set_error_mark_fn *set_error_mark;
	OSSL_FUNC_core_pop_error_to_mark_fn *pop_errors_to_mark;
	OSSL_LIB_CTX *libctx; /* a child of the program's */

	/* Kept by watch.c. Once the program has activated the default provider, these two stay. */
	const struct software *software;
	void *software_ctx;
	bool watching;
	char preference[512]; /* the default properties that would prefer us, or "" */
	atomic_bool default_is_active, default_is_excluded;

	bool always; /* offload = always */
	_Atomic(EVP_MD *) digests[KEYWAY_HASH_SHA512 + 1];
};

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
};

/* Adds to OpenSSL's error queue. format may be NULL. Returns 0, which is failure to OpenSSL. */
#define provider_error(...) provider_error_at(__FILE_NAME__, __LINE__, __func__, __VA_ARGS__)
int provider_error_at(const char *file, int line, const char *function,
		      const struct provider *provider, enum reason reason, const char *format, ...)
	__attribute__((format(printf, 6, 7)));

/* The same for one of libkeyway's errors about a sealed key. */
int provider_sealed_error(const struct provider *provider, int err);

extern const OSSL_ALGORITHM keymgmt_algorithms[];
extern const OSSL_ALGORITHM signature_algorithms[];
extern const OSSL_ALGORITHM cipher_algorithms[];
extern const OSSL_ALGORITHM kem_algorithms[];
extern const OSSL_ALGORITHM exchange_algorithms[];
extern const OSSL_ALGORITHM decoder_algorithms[];
extern const OSSL_ALGORITHM encoder_algorithms[];

#define PROPERTIES "provider=keyway"

#endif /* KEYWAY_PROVIDER_PROVIDER_H */
