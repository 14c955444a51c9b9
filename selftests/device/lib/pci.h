/* SPDX-License-Identifier: GPL-2.0 */
/* What firmware and the PCI core would do for the card in the root port. */
#ifndef KEYWAY_DEVICE_PCI_H
#define KEYWAY_DEVICE_PCI_H

#include <linux/pci_regs.h>

#include "qemu.h"

/* The configuration spaces, and where BAR 0 is put. */
#define PORT_CONFIG 0xb0008000ULL
#define CARD_CONFIG 0xb0100000ULL
#define CARD_BAR    0xc0000000ULL

/* Gives the card its addresses, and turns on memory decoding, bus mastering and MSI-X. */
void pci_enable_card(struct qemu *qemu);

/* The address of a capability, or 0. */
uint64_t pci_capability(struct qemu *qemu, uint64_t config, uint8_t id);
uint64_t pci_extended_capability(struct qemu *qemu, uint64_t config, uint16_t id);

/* Makes a vector write the 32-bit value 1 to addr. */
void pci_route_vector(struct qemu *qemu, unsigned int vector, uint64_t addr);
void pci_mask_vector(struct qemu *qemu, unsigned int vector, bool masked);

void pci_set_bus_master(struct qemu *qemu, bool on);
void pci_function_reset(struct qemu *qemu);

/* Power off removes the card at once. */
void pci_set_slot_power(struct qemu *qemu, bool on);

#endif /* KEYWAY_DEVICE_PCI_H */
