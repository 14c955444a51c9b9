/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's memory, mapped into the engines' process. */
#ifndef KEYWAYD_MEMORY_H
#define KEYWAYD_MEMORY_H

#include "../../core/model.h"
#include "../base/channel.h"

/* Under the big lock. What cannot be mapped is simply out of reach. */
void memory_map(KeywayCard *card, const Order *map, int fd);
void memory_unmap(KeywayCard *card, uint64_t addr, uint64_t size);

/* For the KeywayHost. */
void *memory_translate(KeywayCard *card, uint64_t addr, size_t *length,
                       bool write);
void *memory_pin(void *page);
void memory_unpin(void *pinned);

#endif
