/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The card's PCI configuration space. libvfio-user has one, but does not say
 * when bus mastering stops. The card has MSI, because QEMU aborts when a
 * vfio-user device with MSI-X is unplugged.
 */
#include <linux/pci_regs.h>
#include <string.h>

#include "config_space.h"
#include "uapi/keyway_algorithms.h"

#define PM      0x60
#define MSI     0x70
#define EXPRESS 0x80

#define QEMU_SUBSYSTEM 0x11001af4
#define LINK_2_5GT_X1  (PCI_EXP_LNKSTA_CLS_2_5GB | PCI_EXP_LNKSTA_NLW_X1)

static const struct Field {
    uint8_t offset, size;
    uint32_t value, writable;
} fields[] = {
    { PCI_VENDOR_ID, 2, KW_PCI_VENDOR, 0 },
    { PCI_DEVICE_ID, 2, KW_PCI_DEVICE, 0 },
    { PCI_COMMAND, 2, 0,
      PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_PARITY |
          PCI_COMMAND_SERR | PCI_COMMAND_INTX_DISABLE },
    { PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0 },
    { PCI_REVISION_ID, 1, 1, 0 },
    { PCI_CLASS_DEVICE, 2, KW_PCI_CLASS, 0 },
    { PCI_CACHE_LINE_SIZE, 1, 0, 0xff },
    { PCI_BASE_ADDRESS_0, 4, PCI_BASE_ADDRESS_MEM_TYPE_64, -KW_BAR_SIZE },
    { PCI_BASE_ADDRESS_1, 4, 0, UINT32_MAX },
    { PCI_BASE_ADDRESS_0 + 4 * KW_PRESENCE_BAR, 4, 0, -KW_PRESENCE_SIZE },
    { PCI_SUBSYSTEM_VENDOR_ID, 4, QEMU_SUBSYSTEM, 0 },
    { PCI_CAPABILITY_LIST, 1, PM, 0 },
    { PCI_INTERRUPT_LINE, 1, 0, 0xff },

    { PM, 2, MSI << 8 | PCI_CAP_ID_PM, 0 },
    { PM + PCI_PM_PMC, 2, 3, 0 },
    { PM + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK },

    { MSI, 2, EXPRESS << 8 | PCI_CAP_ID_MSI, 0 },
    { MSI + PCI_MSI_FLAGS, 2, PCI_MSI_FLAGS_64BIT, PCI_MSI_FLAGS_ENABLE },
    { MSI + PCI_MSI_ADDRESS_LO, 4, 0, ~3U },
    { MSI + PCI_MSI_ADDRESS_HI, 4, 0, UINT32_MAX },
    { MSI + PCI_MSI_DATA_64, 2, 0, 0xffff },

    { EXPRESS, 2, PCI_CAP_ID_EXP, 0 },
    { EXPRESS + PCI_EXP_FLAGS, 2, PCI_EXP_TYPE_ENDPOINT << 4 | 2, 0 },
    { EXPRESS + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_FLR | PCI_EXP_DEVCAP_RBER,
      0 },
    { EXPRESS + PCI_EXP_DEVCTL, 2, 0, 0xffff },
    { EXPRESS + PCI_EXP_LNKCAP, 4, LINK_2_5GT_X1, 0 },
    { EXPRESS + PCI_EXP_LNKSTA, 2, LINK_2_5GT_X1, 0 },
};

static uint8_t space[PCI_CFG_SPACE_EXP_SIZE], writable[sizeof(space)];

static unsigned word_at(size_t offset)
{
    return space[offset] | space[offset + 1] << 8;
}

void config_reset(void)
{
    kw_for_each(field, fields) {
        for (unsigned i = 0; i < field->size; i++) {
            space[field->offset + i] = field->value >> 8 * i;
            writable[field->offset + i] = field->writable >> 8 * i;
        }
    }
}

void config_read(size_t offset, void *bytes, size_t count)
{
    memcpy(bytes, space + offset, count);
}

bool config_write(size_t offset, const uint8_t *bytes, size_t count)
{
    for (size_t i = offset; i < offset + count; i++) {
        space[i] = (space[i] & ~writable[i]) | (*bytes++ & writable[i]);
    }
    return word_at(EXPRESS + PCI_EXP_DEVCTL) & PCI_EXP_DEVCTL_BCR_FLR;
}

bool config_is_bus_master(void)
{
    return word_at(PCI_COMMAND) & PCI_COMMAND_MASTER &&
           !(word_at(PM + PCI_PM_CTRL) & PCI_PM_CTRL_STATE_MASK);
}
