// SPDX-License-Identifier: GPL-2.0
#include "pci.h"

#define CONFIG_ADDRESS_PORT 0xcf8
#define CONFIG_DATA_PORT    0xcfc
#define Q35_PCIEXBAR	    0x80000060
#define ECAM_ENABLED	    0xb0000001
#define BAR_SPACING	    0x100000
#define PORT_WINDOW	    0xc0f0c000 /* 16 MiB from CARD_BAR */
#define PORT_BUSES	    0x010100   /* bus 1 alone is behind the port */

static void update16(struct qemu *qemu, uint64_t addr, uint16_t bits, bool set)
{
	uint16_t value = qemu_read(qemu, addr, 2);

	qemu_write(qemu, addr, 2, set ? value | bits : value & ~bits);
}

static uint64_t bar_address(uint64_t index)
{
	return CARD_BAR + index * BAR_SPACING;
}

void pci_enable_card(struct qemu *qemu)
{
	qemu_out32(qemu, CONFIG_ADDRESS_PORT, Q35_PCIEXBAR);
	qemu_out32(qemu, CONFIG_DATA_PORT, ECAM_ENABLED);
	qemu_write(qemu, PORT_CONFIG + PCI_PRIMARY_BUS, 4, PORT_BUSES);
	qemu_write(qemu, PORT_CONFIG + PCI_MEMORY_BASE, 4, PORT_WINDOW);
	qemu_write(qemu, PORT_CONFIG + PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);

	for (uint64_t i = 0; i < PCI_STD_NUM_BARS; i++) {
		uint64_t bar = CARD_CONFIG + PCI_BASE_ADDRESS_0 + 4 * i;

		qemu_write(qemu, bar, 4, bar_address(i));
		if (qemu_read(qemu, bar, 4) & PCI_BASE_ADDRESS_MEM_TYPE_64) {
			qemu_write(qemu, bar + 4, 4, 0);
			i++;
		}
	}
	qemu_write(qemu, CARD_CONFIG + PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	qemu_write(qemu, pci_capability(qemu, CARD_CONFIG, PCI_CAP_ID_MSIX) + PCI_MSIX_FLAGS, 2,
		   PCI_MSIX_FLAGS_ENABLE);
}

uint64_t pci_capability(struct qemu *qemu, uint64_t config, uint8_t id)
{
	uint8_t offset = qemu_read(qemu, config + PCI_CAPABILITY_LIST, 1);

	while (offset && offset != 0xff) {
		uint16_t header = qemu_read(qemu, config + offset, 2);

		if ((header & 0xff) == id)
			return config + offset;
		offset = header >> 8;
	}
	return 0;
}

uint64_t pci_extended_capability(struct qemu *qemu, uint64_t config, uint16_t id)
{
	uint32_t offset = PCI_CFG_SPACE_SIZE;

	while (offset) {
		uint32_t header = qemu_read(qemu, config + offset, 4);

		if (PCI_EXT_CAP_ID(header) == id)
			return config + offset;
		offset = header == UINT32_MAX ? 0 : PCI_EXT_CAP_NEXT(header);
	}
	return 0;
}

static uint64_t vector_entry(struct qemu *qemu, uint64_t vector)
{
	uint64_t msix = pci_capability(qemu, CARD_CONFIG, PCI_CAP_ID_MSIX);
	uint32_t table = qemu_read(qemu, msix + PCI_MSIX_TABLE, 4);

	return bar_address(table & PCI_MSIX_TABLE_BIR) + (table & PCI_MSIX_TABLE_OFFSET) +
	       vector * PCI_MSIX_ENTRY_SIZE;
}

void pci_route_vector(struct qemu *qemu, unsigned int vector, uint64_t addr)
{
	uint64_t entry = vector_entry(qemu, vector);

	qemu_write(qemu, entry + PCI_MSIX_ENTRY_LOWER_ADDR, 8, addr);
	/* The upper half is the vector's control word, which this unmasks. */
	qemu_write(qemu, entry + PCI_MSIX_ENTRY_DATA, 8, 1);
}

void pci_mask_vector(struct qemu *qemu, unsigned int vector, bool masked)
{
	qemu_write(qemu, vector_entry(qemu, vector) + PCI_MSIX_ENTRY_VECTOR_CTRL, 4, masked);
}

void pci_set_bus_master(struct qemu *qemu, bool on)
{
	update16(qemu, CARD_CONFIG + PCI_COMMAND, PCI_COMMAND_MASTER, on);
}

void pci_function_reset(struct qemu *qemu)
{
	update16(qemu, pci_capability(qemu, CARD_CONFIG, PCI_CAP_ID_EXP) + PCI_EXP_DEVCTL,
		 PCI_EXP_DEVCTL_BCR_FLR, true);
}

void pci_set_slot_power(struct qemu *qemu, bool on)
{
	update16(qemu, pci_capability(qemu, PORT_CONFIG, PCI_CAP_ID_EXP) + PCI_EXP_SLTCTL,
		 PCI_EXP_SLTCTL_PCC | PCI_EXP_SLTCTL_PWR_IND_OFF, !on);
}
