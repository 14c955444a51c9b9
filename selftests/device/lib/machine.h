/* SPDX-License-Identifier: GPL-2.0 */
/* What a card is plugged into: QEMU, or a host for the core alone in this process. */
#ifndef KEYWAY_DEVICE_MACHINE_H
#define KEYWAY_DEVICE_MACHINE_H

#include "support.h"

struct card;

struct machine {
	/* Sets the card's ram and pid. Properties are as the QEMU device takes them. */
	void (*start)(struct card *card, const char *properties);
	void (*stop)(struct card *card);
	/* What firmware and the PCI core would do. */
	void (*enable)(struct card *card);
	uint64_t (*read)(struct card *card, unsigned int reg, unsigned int size);
	void (*write)(struct card *card, unsigned int reg, unsigned int size, uint64_t value);
	/* Makes a vector write the 32-bit value 1 to addr. */
	void (*route_vector)(struct card *card, unsigned int vector, uint64_t addr);
	void (*set_bus_master)(struct card *card, bool on);
	void (*set_paused)(struct card *card, bool paused);
	void (*inject)(struct card *card, const char *fault);
	int (*counter)(struct card *card, const char *name);
};

extern const struct machine core_machine, qemu_machine;

#endif /* KEYWAY_DEVICE_MACHINE_H */
