// SPDX-License-Identifier: BSD-2-Clause
#include <stdio.h>
#include <string.h>

#include "prefer.h"
#include "shared/software.h"

#define PREFERENCE "?" PROPERTIES

void prefer_prepare(struct provider *provider, const char *properties)
{
	size_t room = sizeof(provider->preference);

	/* Even a mere preference for FIPS must not have to compete with one for us. */
	if (strcasestr(properties, "provider") || strcasestr(properties, "fips=yes") ||
	    (size_t)snprintf(provider->preference, room, "%s%s" PREFERENCE, properties,
			     *properties ? "," : "") >= room)
		*provider->preference = '\0';
}

void prefer_us(const struct provider *provider)
{
	OSSL_FUNC_core_get_libctx_fn *get_libctx = software_function(provider->core,
								     OSSL_FUNC_CORE_GET_LIBCTX);

	/* Only our own libcrypto's context is an OSSL_LIB_CTX to us. */
	if (provider->core_is_ours && *provider->preference)
		EVP_set_default_properties((OSSL_LIB_CTX *)get_libctx(provider->handle),
					   provider->preference);
}
