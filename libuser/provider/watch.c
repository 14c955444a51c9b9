// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "prefer.h"
#include "shared/software.h"
#include "watch.h"

static bool is_default(const struct provider *provider, const OSSL_CORE_HANDLE *other)
{
	OSSL_FUNC_provider_name_fn *name_of = software_function(provider->core,
								OSSL_FUNC_PROVIDER_NAME);

	return !strcmp(name_of(other), "default");
}

/* A library context keeps its providers until it is freed, even those that are unloaded. */
static int note_activation(const OSSL_CORE_HANDLE *other, void *context)
{
	struct provider *provider = context;
	OSSL_FUNC_provider_get0_provider_ctx_fn *context_of =
		software_function(provider->core, OSSL_FUNC_PROVIDER_GET0_PROVIDER_CTX);
	OSSL_FUNC_provider_get0_dispatch_fn *functions_of =
		software_function(provider->core, OSSL_FUNC_PROVIDER_GET0_DISPATCH);

	if (!is_default(provider, other))
		return 1;
	if (!provider->software) {
		provider->software_ctx = context_of(other);
		provider->software = software_get(functions_of(other), provider->software_ctx);
	}
	provider->default_is_active = provider->software != NULL;
	return 1;
}

static int note_deactivation(const OSSL_CORE_HANDLE *other, void *context)
{
	struct provider *provider = context;

	if (is_default(provider, other))
		provider->default_is_active = false;
	return 1;
}

/* OpenSSL has written the list itself, so there is only one way to spell each clause. */
static bool has_clause(const char *properties, const char *clause)
{
	size_t length = strlen(clause);

	for (const char *each = properties; *each; each += *each == ',') {
		if (strcspn(each, ",") == length && !strncmp(each, clause, length))
			return true;
		each += strcspn(each, ",");
	}
	return false;
}

/* Any other clause that rules out the default provider rules us out too, with no help from us. */
static int note_properties(const char *properties, void *context)
{
	struct provider *provider = context;

	provider->default_is_excluded = has_clause(properties, "provider!=default");
	if (!provider->watching)
		prefer_prepare(provider, properties);
	return 1;
}

/* A new watcher is told at once of the present providers and properties. */
bool watch_start(struct provider *provider)
{
	OSSL_FUNC_provider_register_child_cb_fn *watch =
		software_function(provider->core, OSSL_FUNC_PROVIDER_REGISTER_CHILD_CB);

	provider->watching = watch(provider->handle, note_activation, note_deactivation,
				   note_properties, provider);
	return provider->watching;
}

void watch_stop(struct provider *provider)
{
	OSSL_FUNC_provider_deregister_child_cb_fn *stop =
		software_function(provider->core, OSSL_FUNC_PROVIDER_DEREGISTER_CHILD_CB);

	if (provider->watching)
		stop(provider->handle);
}

bool watch_insist_on_default(const struct provider *provider)
{
	return watch_allows_default(provider) ||
	       provider_error(provider, REASON_NO_DEFAULT_PROVIDER,
			      "the program has unloaded or excluded it");
}
