/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BAR 0. */
#ifndef KEYWAY_CORE_REGISTERS_H
#define KEYWAY_CORE_REGISTERS_H

#include "host.h"

/* Pass each access on whole, so that one of a wrong size can be reported. */
uint64_t keyway_read(KeywayCard *card, uint64_t offset, unsigned size);
void keyway_write(KeywayCard *card, uint64_t offset, uint64_t value,
                  unsigned size);

#endif
