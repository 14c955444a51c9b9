/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * With no property to choose by, OpenSSL takes the provider that comes first in a list that it
 * sometimes sorts. So a program that only loads us would mostly never use us, and not be told.
 */
#ifndef KEYWAY_PROVIDER_PREFER_H
#define KEYWAY_PROVIDER_PREFER_H

#include "shared/instance.h"

/* Takes the program's default properties, and works out what to replace them with. */
void prefer_prepare(struct provider *provider, const char *properties);

/* Adds a preference for us to the default properties, unless the program has made its choice. */
void prefer_us(const struct provider *provider);

#endif /* KEYWAY_PROVIDER_PREFER_H */
