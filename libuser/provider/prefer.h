/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * With no property to choose by, OpenSSL takes the provider that comes first in a list that it
 * sometimes sorts. So a program that only loads us would mostly never use us, and not be told.
 */
#ifndef KEYWAY_PROVIDER_PREFER_H
#define KEYWAY_PROVIDER_PREFER_H

#include "provider.h"

#define PROPERTIES_MAX 512

/*
 * Writes the program's default properties with a preference for us added, or "" if they are to
 * be left alone. Call it before making a child library context.
 */
void prefer_prepare(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core,
		    char properties[PROPERTIES_MAX]);

void prefer_apply(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core,
		  const char *properties);

#endif /* KEYWAY_PROVIDER_PREFER_H */
