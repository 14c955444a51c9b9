// SPDX-License-Identifier: BSD-2-Clause
/* The entry point: settings, parameters, errors and the lists of algorithms. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch.h"
#include "prefer.h"
#include "restore.h"
#include "shared/card.h"
#include "shared/job.h"
#include "watch.h"

#define VERSION	    "1.0"
#define BAD_OFFLOAD "keyway: offload must be auto or always, not \"%s\""

static const OSSL_ITEM reasons[] = {
	{ REASON_BAD_SETTING, "bad setting" },
	{ REASON_NO_DEFAULT_PROVIDER, "the default provider is needed" },
	{ REASON_NOT_OFFLOADED, "offload is always, and no card did the work" },
	{ REASON_SEALED_UNUSABLE, "cannot use the sealed key" },
	{ REASON_SEALED_DAMAGED, "cannot read the sealed key: it is damaged" },
	{ REASON_SEALED_FOR_GOOD, "a sealed key cannot be exported or changed" },
	{ REASON_BAD_SIGNATURE, "bad signature" },
	{ REASON_BAD_PADDING, "padding check failed" },
	{ REASON_DIGEST_FIXED, "the digest cannot change once hashing has begun" },
	{ REASON_SEALED_UNWRITABLE, "cannot write the sealed key" },
	{ REASON_SEALED_TOO_NEW, "cannot read the sealed key: its format is too new" },
	{ REASON_SEALED_OTHER_MASTER, "cannot use the sealed key: no card has its master key" },
	{ REASON_SEALED_PREVIOUS_MASTER,
	  "cannot use the sealed key: it must be resealed under the new master key" },
	{ REASON_SEALED_NO_PERMISSION,
	  "cannot use the sealed key: no permission to open /dev/keyway" },
	{ REASON_SEALED_NO_CARD, "cannot use the sealed key: no card is available" },
	{ REASON_SEALED_REVOKED, "cannot use the sealed key: the host has revoked it" },
	{ REASON_SEALED_EXPIRED, "cannot use the sealed key: it has expired" },
	{},
};

static const struct {
	const char *name;
	enum keyway_fallback reason;
} fallbacks[] = {
	{ "fallbacks-cheaper", KEYWAY_FALLBACK_CHEAPER },
	{ "fallbacks-full", KEYWAY_FALLBACK_FULL },
	{ "fallbacks-no-card", KEYWAY_FALLBACK_NO_CARD },
	{ "fallbacks-unsupported", KEYWAY_FALLBACK_UNSUPPORTED },
	{ "fallbacks-card-error", KEYWAY_FALLBACK_CARD_ERROR },
};

static const OSSL_ITEM *get_reason_strings(void *provider)
{
	(void)provider;
	return reasons;
}

static const OSSL_PARAM *gettable_params(void *provider)
{
	static const OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
		OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
		OSSL_PARAM_uint64("completed", NULL),
		OSSL_PARAM_uint64("abandoned-jobs", NULL),
		OSSL_PARAM_uint64("fallbacks-cheaper", NULL),
		OSSL_PARAM_uint64("fallbacks-full", NULL),
		OSSL_PARAM_uint64("fallbacks-no-card", NULL),
		OSSL_PARAM_uint64("fallbacks-unsupported", NULL),
		OSSL_PARAM_uint64("fallbacks-card-error", NULL),
		OSSL_PARAM_END,
	};

	(void)provider;
	return params;
}

static int get_param(const struct provider *provider, OSSL_PARAM *param)
{
	if (!strcmp(param->key, OSSL_PROV_PARAM_NAME))
		return OSSL_PARAM_set_utf8_ptr(param, "Keyway");
	if (!strcmp(param->key, OSSL_PROV_PARAM_VERSION))
		return OSSL_PARAM_set_utf8_ptr(param, VERSION);
	if (!strcmp(param->key, OSSL_PROV_PARAM_BUILDINFO))
		return OSSL_PARAM_set_utf8_ptr(param, provider->always ? "offload = always" :
									 "offload = auto");
	if (!strcmp(param->key, OSSL_PROV_PARAM_STATUS))
		return OSSL_PARAM_set_int(param, 1);
	if (!strcmp(param->key, "completed"))
		return OSSL_PARAM_set_uint64(param, card_completed());
	if (!strcmp(param->key, "abandoned-jobs"))
		return OSSL_PARAM_set_uint64(param, job_count_abandoned());
	for (size_t i = 0; i < KW_ROWS(fallbacks); i++)
		if (!strcmp(param->key, fallbacks[i].name))
			return OSSL_PARAM_set_uint64(param, card_fallbacks(fallbacks[i].reason));
	return 1;
}

static int get_params(void *provider, OSSL_PARAM params[])
{
	for (OSSL_PARAM *param = params; param && param->key; param++)
		if (!get_param(provider, param))
			return 0;
	return 1;
}

static const OSSL_ALGORITHM *algorithms_for(int operation)
{
	switch (operation) {
	case OSSL_OP_KEYMGMT:
		return keymgmt_algorithms;
	case OSSL_OP_SIGNATURE:
		return signature_algorithms;
	case OSSL_OP_ASYM_CIPHER:
		return cipher_algorithms;
	case OSSL_OP_KEM:
		return kem_algorithms;
	case OSSL_OP_KEYEXCH:
		return exchange_algorithms;
	case OSSL_OP_DECODER:
		return decoder_algorithms;
	case OSSL_OP_ENCODER:
		return encoder_algorithms;
	}
	return NULL;
}

static const OSSL_ALGORITHM *query_operation(void *provider, int operation, int *no_store)
{
	const OSSL_ALGORITHM *list = algorithms_for(operation);

	/* OpenSSL then asks again, and by that time the program may have changed its mind. */
	*no_store = !provider_allows_default(provider);
	if (*no_store || !list)
		return NULL;
	while (!tables_of(provider)->has_post_quantum && !strncmp(list->algorithm_names, "ML-", 3))
		list++;
	return list;
}

/*
 * libssl keeps a group or a signature only if the provider that declares it also manages its keys.
 * So we declare all of the default provider's, and each is kept once.
 */
static int get_capabilities(void *context, const char *name, OSSL_CALLBACK *callback,
			    void *argument)
{
	struct provider *provider = context;

	if (!provider_allows_default(provider))
		return 1;
	if (OPENSSL_strcasecmp(name, "TLS-GROUP") &&
	    (OPENSSL_strcasecmp(name, "TLS-SIGALG") || !provider->software->has_post_quantum))
		return 1;
	return provider->software->get_capabilities(provider->software_ctx, name, callback,
						    argument);
}

/* At exit, it may have cleaned up before the libcrypto that loaded us. Nothing can be freed then. */
static bool our_libcrypto_is_running(void)
{
	return OPENSSL_init_crypto(0, NULL);
}

static void teardown(void *context)
{
	struct provider *provider = context;

	/* The child watches too, under our handle. OpenSSL may drop either, so both must go. */
	watch_stop(provider);
	if (provider->core.is_ours || our_libcrypto_is_running()) {
		for (size_t hash = 0; hash < HASH_SLOTS; hash++)
			EVP_MD_free(provider->digests[hash]);
		OSSL_LIB_CTX_free(provider->libctx);
	} else if (provider->libctx) {
		watch_stop(provider);
	}
	software_put(provider->software);
	OPENSSL_free(provider);
}

static int parse_version(const char *text)
{
	char *rest;
	long major = strtol(text, &rest, 10);

	return VERSION_OF(major, *rest == '.' ? strtol(rest + 1, NULL, 10) : 0);
}

static bool read_settings(struct provider *provider, bool *configured)
{
	const char *offload = "auto", *activate = NULL, *version = "";
	OSSL_PARAM settings[] = {
		OSSL_PARAM_utf8_ptr("offload", &offload, 0),
		OSSL_PARAM_utf8_ptr("activate", &activate, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_CORE_VERSION, &version, 0),
		OSSL_PARAM_END,
	};

	if (!provider->core.get_settings(provider->handle, settings))
		return false;
	*configured = activate;
	provider->core.version = parse_version(version);
	provider->always = !strcmp(offload, "always");
	if (provider->always || !strcmp(offload, "auto"))
		return true;
	/* OpenSSL 3.0 drops the error and goes on without us, so that nobody would know. */
	fprintf(stderr, BAD_OFFLOAD "\n", offload);
	return provider_error(provider, REASON_BAD_SETTING, BAD_OFFLOAD, offload);
}

static struct core find_core(const OSSL_DISPATCH *table)
{
	return (struct core){
		/*
		 * Each libcrypto offers its own public functions (see provider-base(7)). Were one to
		 * offer a wrapper, it would pass for another copy, which is the safe mistake.
		 */
		.is_ours = FUNCTION(table, CRYPTO_SECURE_ALLOCATED) == CRYPTO_secure_allocated,
		.get_settings = FUNCTION(table, CORE_GET_PARAMS),
		.get_libctx = FUNCTION(table, CORE_GET_LIBCTX),
		.new_error = FUNCTION(table, CORE_NEW_ERROR),
		.set_error_place = FUNCTION(table, CORE_SET_ERROR_DEBUG),
		.set_error = FUNCTION(table, CORE_VSET_ERROR),
		.set_error_mark = FUNCTION(table, CORE_SET_ERROR_MARK),
		.pop_errors_to_mark = FUNCTION(table, CORE_POP_ERROR_TO_MARK),
		.watch = FUNCTION(table, PROVIDER_REGISTER_CHILD_CB),
		.stop_watching = FUNCTION(table, PROVIDER_DEREGISTER_CHILD_CB),
		.name_of = FUNCTION(table, PROVIDER_NAME),
		.context_of = FUNCTION(table, PROVIDER_GET0_PROVIDER_CTX),
		.functions_of = FUNCTION(table, PROVIDER_GET0_DISPATCH),
		.release = FUNCTION(table, PROVIDER_FREE),
	};
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
							      const OSSL_DISPATCH *core,
							      const OSSL_DISPATCH **out,
							      void **context)
{
	static const OSSL_DISPATCH functions[] = {
		DISPATCH(PROVIDER_TEARDOWN, teardown),
		DISPATCH(PROVIDER_GETTABLE_PARAMS, gettable_params),
		DISPATCH(PROVIDER_GET_PARAMS, get_params),
		DISPATCH(PROVIDER_QUERY_OPERATION, query_operation),
		DISPATCH(PROVIDER_GET_REASON_STRINGS, get_reason_strings),
		DISPATCH(PROVIDER_GET_CAPABILITIES, get_capabilities),
		{},
	};
	struct provider *provider = OPENSSL_zalloc(sizeof(*provider));
	bool configured = false, valid;

	if (!provider)
		return 0;
	provider->handle = handle;
	provider->core = find_core(core);
	valid = read_settings(provider, &configured);
	/* A mistake in our own settings must not leave more allowed than the system allows. */
	if (configured && !restore_system_providers(provider))
		goto fail;
	if (!valid || !watch_start(provider))
		goto fail;
	/* A configuration file has a line of its own for this, and is not done loading. */
	if (!configured)
		prefer_us(provider);
	provider->libctx = OSSL_LIB_CTX_new_child(handle, core);
	if (!provider->libctx)
		goto fail;
	card_open(!provider->always);
	*out = functions;
	*context = provider;
	return 1;

fail:
	teardown(provider);
	return 0;
}
