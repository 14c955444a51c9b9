/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * OpenSSL starts its default provider by itself unless the configuration tries to activate any
 * provider, and it gives that up before it calls us. A configuration file has no conditions, and we
 * cannot load a provider into another libcrypto. So the example configuration always activates the
 * default provider, and we undo that where OpenSSL would not have started it.
 */
#ifndef KEYWAY_PROVIDER_RESTORE_H
#define KEYWAY_PROVIDER_RESTORE_H

#include "shared/instance.h"

/* Call it before watch_start(). It does nothing unless the example has left its record. */
bool restore_system_providers(const struct provider *provider);

#endif /* KEYWAY_PROVIDER_RESTORE_H */
