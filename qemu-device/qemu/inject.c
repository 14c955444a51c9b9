/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The properties that inject faults, and let a test see inside the card. */
#include "qemu/osdep.h"

#include "../core/fault.h"
#include "../core/strike.h"
#include "device.h"

static const QEnumLookup fault_lookup = {
    .array = keyway_fault_names,
    .size = KEYWAY_FAULT__MAX,
};

static void inject(KeywayDevice *device, KeywayFault fault)
{
    KeywayCard *card = &device->card;

    /* A card that comes back is as after power-on. */
    if (card->vanished && fault != KEYWAY_FAULT_VANISH) {
        keyway_fault_inject(card, KEYWAY_FAULT_NONE);
        pci_device_reset(&device->parent_obj);
    }
    keyway_fault_inject(card, fault);
    memory_region_set_enabled(&device->msix_cover, card->vanished);
}

static uint64_t cover_read(void *opaque, hwaddr offset, unsigned size)
{
    return UINT64_MAX;
}

static void cover_write(void *opaque, hwaddr offset, uint64_t value,
                        unsigned size)
{
}

void keyway_inject_realize(KeywayDevice *device)
{
    static const MemoryRegionOps cover_ops = {
        .read = cover_read,
        .write = cover_write,
        .endianness = DEVICE_LITTLE_ENDIAN,
        .valid = { .min_access_size = 1, .max_access_size = 8 },
    };
    MemoryRegion *msix_bar = &device->parent_obj.msix_exclusive_bar;

    /* Hides the MSI-X table of a card that has vanished. */
    memory_region_init_io(&device->msix_cover, OBJECT(device), &cover_ops, NULL,
                          "keyway-msix-cover", memory_region_size(msix_bar));
    memory_region_set_enabled(&device->msix_cover, false);
    memory_region_add_subregion_overlap(msix_bar, 0, &device->msix_cover, 1);

    /* Any other fault that was given early meets the power-on reset. */
    if (device->card.fault == KEYWAY_FAULT_VANISH) {
        inject(device, KEYWAY_FAULT_VANISH);
    }
}

static int get_fault(Object *object, Error **errp)
{
    return KEYWAY(object)->card.fault;
}

static void set_fault(Object *object, int fault, Error **errp)
{
    if (qdev_is_realized(DEVICE(object))) {
        inject(KEYWAY(object), fault);
    } else {
        keyway_fault_choose(&KEYWAY(object)->card, fault);
    }
}

static bool get_sticky(Object *object, Error **errp)
{
    return KEYWAY(object)->card.fault_sticky;
}

static void set_sticky(Object *object, bool sticky, Error **errp)
{
    KEYWAY(object)->card.fault_sticky = sticky;
}

typedef struct Counter {
    const char *name;
    size_t offset;
} Counter;

static void get_counter(Object *object, Visitor *visitor, const char *name,
                        void *opaque, Error **errp)
{
    const Counter *counter = opaque;
    uint64_t value =
        *(_Atomic uint64_t *)((char *)&KEYWAY(object)->card + counter->offset);

    visit_type_uint64(visitor, name, &value, errp);
}

static void get_cached_keys(Object *object, Visitor *visitor, const char *name,
                            void *opaque, Error **errp)
{
    uint64_t value = keyway_cached_keys(&KEYWAY(object)->card);

    visit_type_uint64(visitor, name, &value, errp);
}

void keyway_inject_add_properties(ObjectClass *class)
{
    static Counter counters[] = {
        { "faults-fired", offsetof(KeywayCard, faults_fired) },
        { "faults-hit", offsetof(KeywayCard, faults_hit) },
        { "faults-in-flight", offsetof(KeywayCard, faults_in_flight) },
        { "doorbells", offsetof(KeywayCard, doorbells) },
        { "interrupts", offsetof(KeywayCard, interrupts) },
    };

    object_class_property_add_enum(class, "fault", "KeywayFault", &fault_lookup,
                                   get_fault, set_fault);
    object_class_property_add_bool(class, "fault-sticky", get_sticky,
                                   set_sticky);
    object_class_property_add(class, "cached-keys", "uint64", get_cached_keys,
                              NULL, NULL, NULL);
    for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
        object_class_property_add(class, counters[i].name, "uint64",
                                  get_counter, NULL, NULL, &counters[i]);
    }
}
