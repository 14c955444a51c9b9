/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card's PCI configuration space. */
#ifndef KEYWAYD_CONFIG_SPACE_H
#define KEYWAYD_CONFIG_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void config_reset(void);
/* The access must lie within PCI_CFG_SPACE_EXP_SIZE. */
void config_read(size_t offset, void *bytes, size_t count);
/* Returns whether the write asks for a function-level reset. */
bool config_write(size_t offset, const uint8_t *bytes, size_t count);
bool config_is_bus_master(void);

#endif
