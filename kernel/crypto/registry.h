/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_REGISTRY_H
#define KEYWAY_REGISTRY_H

#include <linux/types.h>

void kw_algorithms_module_init(void);
void kw_algorithms_register(u32 capabilities);
void kw_algorithms_unregister(void);

#endif /* KEYWAY_REGISTRY_H */
