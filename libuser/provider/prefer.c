// SPDX-License-Identifier: BSD-2-Clause
#include <stdio.h>
#include <string.h>

#include "prefer.h"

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

/*
 * OpenSSL gives a provider no call that sets the program's properties, and those of a child context
 * do not reach its parent. provider-base(7) forbids this cast because the context may belong to
 * another libcrypto, so we make it only when it does not.
 */
void prefer_us(const struct provider *provider)
{
	if (provider->core.is_ours && *provider->preference)
		EVP_set_default_properties((OSSL_LIB_CTX *)provider->core.get_libctx(
						   provider->handle),
					   provider->preference);
}
