/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card as a QEMU device. */
#ifndef KEYWAY_QEMU_DEVICE_H
#define KEYWAY_QEMU_DEVICE_H

#include "compat.h"

#include "../core/card.h"

#define TYPE_KEYWAY "keyway"
OBJECT_DECLARE_SIMPLE_TYPE(KeywayDevice, KEYWAY)

struct KeywayDevice {
    PCIDevice parent_obj;
    KeywayCard card;

    char *master_key, *previous_master_key; /* ids of secret objects */
    char *name;
    MemoryRegion bar, msix_cover;
    VMChangeStateEntry *run_state_handler;
    AddressSpace *dma; /* set under the big lock, before a worker needs it */
};

static inline KeywayDevice *keyway_device_of(KeywayCard *card)
{
    return container_of(card, KeywayDevice, card);
}

/* host.c */
extern const KeywayHost keyway_qemu_host;
void keyway_threads_start(KeywayDevice *device);

/* master.c */
bool keyway_vault_create(KeywayDevice *device, Error **errp);

/* inject.c */
void keyway_inject_add_properties(ObjectClass *class);
void keyway_inject_realize(KeywayDevice *device);

#endif
