// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "restore.h"

struct census {
	const struct core *core;
	const OSSL_CORE_HANDLE *default_provider;
	bool has_others;
};

static int count(const OSSL_CORE_HANDLE *active, void *context)
{
	struct census *census = context;

	if (!strcmp(census->core->name_of(active), "default"))
		census->default_provider = active;
	else
		census->has_others = true;
	return 1;
}

static int ignore_provider(const OSSL_CORE_HANDLE *other, void *context)
{
	(void)other;
	(void)context;
	return 1;
}

static int ignore_properties(const char *properties, void *context)
{
	(void)properties;
	(void)context;
	return 1;
}

/* A new watcher is told at once of the active providers. We are not yet among them. */
static bool take_census(const struct provider *provider, struct census *census)
{
	if (!provider->core.watch(provider->handle, count, ignore_provider, ignore_properties,
				  census))
		return false;
	provider->core.stop_watching(provider->handle);
	return true;
}

/* Takes the value of an "activate" line, or "" if there is none. */
static bool activates(const struct provider *provider, const char *value)
{
	static const char *const refusals[] = { "0", "no", "false", "off" };

	for (size_t i = 0; i < KW_ROWS(refusals); i++)
		if (!OPENSSL_strcasecmp(value, refusals[i]))
			return !activate_takes_a_value(provider->core.version);
	return *value;
}

static bool system_leaves_default_off(const struct provider *provider, const struct census *census)
{
	const char *activate = NULL, *activate_fips = "";
	/* OpenSSL expands a setting that names a section into that section's settings. */
	OSSL_PARAM record[] = {
		OSSL_PARAM_utf8_ptr("system_activate", &activate, 0),
		OSSL_PARAM_utf8_ptr("system_fips.activate", &activate_fips, 0),
		OSSL_PARAM_END,
	};

	if (!provider->core.get_settings(census->default_provider, record) || !activate ||
	    activates(provider, activate))
		return false;
	/* A FIPS module that fails its self-test is not active, and nothing may take its place. */
	return census->has_others || activates(provider, activate_fips);
}

bool restore_system_providers(const struct provider *provider)
{
	struct census census = { .core = &provider->core };

	if (!take_census(provider, &census))
		return false;
	/* This takes back one activation, so a program that loaded it by itself keeps it. */
	if (census.default_provider && system_leaves_default_off(provider, &census))
		return provider->core.release(census.default_provider, true);
	return true;
}
