// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "prefer.h"
#include "shared/software.h"
#include "watch.h"

static bool is_default(const struct provider *provider, const OSSL_CORE_HANDLE *other)
{
	return !strcmp(provider->core.name_of(other), "default");
}

/* A library context keeps its providers until it is freed, even those that are unloaded. */
static int note_activation(const OSSL_CORE_HANDLE *other, void *context)
{
	struct provider *provider = context;

	if (!is_default(provider, other))
		return 1;
	if (!provider->software) {
		provider->software_ctx = provider->core.context_of(other);
		provider->software = software_get(provider->core.functions_of(other),
						  provider->software_ctx);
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
	provider->watching = provider->core.watch(provider->handle, note_activation,
						  note_deactivation, note_properties, provider);
	return provider->watching;
}

void watch_stop(struct provider *provider)
{
	if (provider->watching)
		provider->core.stop_watching(provider->handle);
}
