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

#endif /* KEYWAY_PROVIDER_WATCH_H */
