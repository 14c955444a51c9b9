// SPDX-License-Identifier: BSD-2-Clause
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "prefer.h"
#include "software.h"

#define PREFERENCE "?" PROPERTIES

/* Only then is the core's context an OSSL_LIB_CTX to us. A program may have its own OpenSSL. */
static bool core_is_our_libcrypto(const OSSL_DISPATCH *core)
{
	Dl_info theirs, ours;

	return dladdr(software_function(core, OSSL_FUNC_CORE_GET_LIBCTX), &theirs) &&
	       dladdr(EVP_set_default_properties, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

static int ignore_provider(const OSSL_CORE_HANDLE *provider, void *properties)
{
	(void)provider;
	(void)properties;
	return 1;
}

static int add_preference(const char *present, void *result)
{
	char *properties = result;

	if (strcasestr(present, "provider") ||
	    snprintf(properties, PROPERTIES_MAX, "%s%s" PREFERENCE, present, *present ? "," : "") >=
		    PROPERTIES_MAX)
		*properties = '\0';
	return 1;
}

void prefer_prepare(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core,
		    char properties[PROPERTIES_MAX])
{
	OSSL_FUNC_provider_register_child_cb_fn *watch =
		software_function(core, OSSL_FUNC_PROVIDER_REGISTER_CHILD_CB);
	OSSL_FUNC_provider_deregister_child_cb_fn *stop_watching =
		software_function(core, OSSL_FUNC_PROVIDER_DEREGISTER_CHILD_CB);

	/* A new watcher is told the present properties, which nothing else reveals before 3.5. */
	*properties = '\0';
	if (core_is_our_libcrypto(core) &&
	    watch(handle, ignore_provider, ignore_provider, add_preference, properties))
		stop_watching(handle);
}

void prefer_apply(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core, const char *properties)
{
	OSSL_FUNC_core_get_libctx_fn *get_libctx = software_function(core,
								     OSSL_FUNC_CORE_GET_LIBCTX);

	if (*properties)
		EVP_set_default_properties((OSSL_LIB_CTX *)get_libctx(handle), properties);
}
