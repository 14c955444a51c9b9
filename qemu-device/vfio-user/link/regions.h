/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's shared memory, as the link remembers it for each new engines. */
#ifndef KEYWAYD_REGIONS_H
#define KEYWAYD_REGIONS_H

#include "../base/channel.h"

/* Keeps a descriptor of its own for the file. */
bool regions_add(const Order *map, int fd);
bool regions_remove(uint64_t addr, uint64_t size);
/* Stops at the first failure of @visit, and returns whether there was none. */
bool regions_visit(bool (*visit)(const Order *map, int fd));

#endif
