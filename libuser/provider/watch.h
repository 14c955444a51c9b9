/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows what the program allows. All that we offer rests on the default provider, so we offer
 * it only while the program could use that provider itself. We never load it.
 */
#ifndef KEYWAY_PROVIDER_WATCH_H
#define KEYWAY_PROVIDER_WATCH_H

#include "shared/instance.h"

bool watch_start(struct provider *provider);
void watch_stop(struct provider *provider);

static inline bool watch_allows_default(const struct provider *provider)
{
	return provider->default_is_active && !provider->default_is_excluded;
}

/* The same, with an error. OpenSSL keeps the algorithms that we offered earlier. */
bool watch_insist_on_default(const struct provider *provider);

#endif /* KEYWAY_PROVIDER_WATCH_H */
