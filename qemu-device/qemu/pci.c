/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card as a QEMU device: properties, configuration space and migration. */
#include "qemu/osdep.h"

#include "../core/control.h"
#include "../core/registers.h"
#include "../core/worker.h"
#include "device.h"

#define REGISTER_BAR   0
#define MSIX_BAR       2
#define PM_OFFSET      0x60
#define EXPRESS_OFFSET 0x80
#define AER_OFFSET     0x100

static uint64_t bar_read(void *card, hwaddr offset, unsigned size)
{
    return keyway_read(card, offset, size);
}

static void bar_write(void *card, hwaddr offset, uint64_t value, unsigned size)
{
    keyway_write(card, offset, value, size);
}

/* Every access arrives whole, so that a wrong one can be reported. */
static const MemoryRegionOps register_ops = {
    .read = bar_read,
    .write = bar_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

static bool add_capabilities(PCIDevice *pci, unsigned vectors, Error **errp)
{
    if (pci_pm_init(pci, PM_OFFSET, errp) < 0) {
        return false;
    }
    pci_set_word(pci->config + PM_OFFSET + PCI_PM_PMC, PCI_PM_CAP_VER_1_2);
    pci_set_word(pci->config + PM_OFFSET + PCI_PM_CTRL,
                 PCI_PM_CTRL_NO_SOFT_RESET);
    pci_set_word(pci->wmask + PM_OFFSET + PCI_PM_CTRL, PCI_PM_CTRL_STATE_MASK);

    if (pcie_endpoint_cap_init(pci, EXPRESS_OFFSET) < 0) {
        error_setg(errp, "cannot add the PCI Express capability");
        return false;
    }
    pcie_cap_flr_init(pci);
    pcie_cap_deverr_init(pci);
    if (pcie_aer_init(pci, PCI_ERR_VER, AER_OFFSET, PCI_ERR_SIZEOF, errp) < 0) {
        return false;
    }

    if (msix_init_exclusive_bar(pci, vectors, MSIX_BAR, errp)) {
        pcie_aer_exit(pci);
        return false;
    }
    for (unsigned vector = 0; vector < vectors; vector++) {
        msix_vector_use(pci, vector);
    }
    return true;
}

static void run_state_changed(void *card, bool running, RunState state)
{
    keyway_set_paused(card, !running);
}

static void keyway_realize(PCIDevice *pci, Error **errp)
{
    KeywayDevice *device = KEYWAY(pci);
    KeywayCard *card = &device->card;
    char problem[128];

    if (!keyway_vault_create(device, errp)) {
        return;
    }
    if (!keyway_card_prepare(card, problem, sizeof(problem))) {
        error_setg(errp, "%s", problem);
        return;
    }
    if (!pci_bus_is_express(pci_get_bus(pci))) {
        error_setg(errp, "keyway needs a PCI Express bus, as on -machine q35");
        return;
    }
    if (!add_capabilities(pci, card->settings.queue_pairs + 1, errp)) {
        return;
    }
    device->name = g_strdup(pci->qdev.id ? pci->qdev.id : TYPE_KEYWAY);

    memory_region_init_io(&device->bar, OBJECT(device), &register_ops, card,
                          "keyway-registers", KW_BAR_SIZE);
    pci_register_bar(pci, REGISTER_BAR,
                     PCI_BASE_ADDRESS_SPACE_MEMORY |
                         PCI_BASE_ADDRESS_MEM_TYPE_64,
                     &device->bar);

    keyway_set_paused(card, !runstate_is_live(runstate_get()));
    device->run_state_handler =
        qemu_add_vm_change_state_handler(run_state_changed, card);
    keyway_inject_realize(device);
    keyway_threads_start(device);
}

static void keyway_exit(PCIDevice *pci)
{
    KeywayDevice *device = KEYWAY(pci);

    qemu_del_vm_change_state_handler(device->run_state_handler);
    keyway_workers_stop(&device->card);
    memory_region_del_subregion(&pci->msix_exclusive_bar, &device->msix_cover);
    msix_unuse_all_vectors(pci);
    msix_uninit_exclusive_bar(pci);
    pcie_aer_exit(pci);
    pcie_cap_exit(pci);
}

static uint32_t keyway_config_read(PCIDevice *pci, uint32_t offset, int size)
{
    if (KEYWAY(pci)->card.vanished) {
        return MAKE_64BIT_MASK(0, size * 8);
    }
    return pci_default_read_config(pci, offset, size);
}

static void keyway_config_write(PCIDevice *pci, uint32_t offset, uint32_t value,
                                int size)
{
    KeywayCard *card = &KEYWAY(pci)->card;
    bool was_bus_master = card->host->is_bus_master(card);

    if (card->vanished) {
        return;
    }
    pci_default_write_config(pci, offset, value, size);
    pcie_aer_write_config(pci, offset, value, size);
    pcie_cap_flr_write_config(pci, offset, value, size);
    if (card->host->is_bus_master(card) != was_bus_master) {
        keyway_bus_master_changed(card);
    }
}

static void keyway_reset_hold(Object *object, ResetType type)
{
    pcie_cap_deverr_reset(PCI_DEVICE(object));
    keyway_reset(&KEYWAY(object)->card);
}

/* Only PCI state travels, so keys stay out of the stream. */
static int keyway_post_load(void *device, int version)
{
    keyway_fail(&KEYWAY(device)->card, KW_FATAL_STATE_LOST,
                "the machine was restored");
    return 0;
}

static const VMStateDescription keyway_vmstate = {
    .name = TYPE_KEYWAY,
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = keyway_post_load,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32_EQUAL(card.settings.queue_pairs, KeywayDevice,
                                 "queue-pairs must be the same on both sides"),
            VMSTATE_PCI_DEVICE(parent_obj, KeywayDevice),
            VMSTATE_MSIX(parent_obj, KeywayDevice),
            VMSTATE_STRUCT(parent_obj.exp.aer_log, KeywayDevice, 0,
                           vmstate_pcie_aer_log, PCIEAERLog),
            VMSTATE_END_OF_LIST(),
        },
};

/* The defaults are here for -device keyway,help. */
#define SETTING(name, field, value) \
    DEFINE_PROP_UINT32(name, KeywayDevice, card.settings.field, value)

static const Property keyway_properties[] = {
    SETTING("engines", engine_count, KEYWAY_DEFAULT_ENGINES),
    SETTING("queue-depth", queue_depth, KEYWAY_DEFAULT_QUEUE_DEPTH),
    SETTING("queue-pairs", queue_pairs, KEYWAY_DEFAULT_QUEUE_PAIRS),
    SETTING("rsa-rate", rsa_rate, 0),
    SETTING("latency-us", latency_us, 0),
    /* Its default comes from the table, so it is no constant. */
    DEFINE_PROP_UNSIGNED_NODEFAULT("caps", KeywayDevice, card.settings.caps,
                                   qdev_prop_uint32, uint32_t),
    DEFINE_PROP_BOOL("claim-1-1", KeywayDevice, card.settings.claim_1_1, false),
    DEFINE_PROP_BOOL("previous-serves", KeywayDevice,
                     card.settings.previous_serves, false),
    DEFINE_PROP_STRING("master-key", KeywayDevice, master_key),
    DEFINE_PROP_STRING("previous-master-key", KeywayDevice,
                       previous_master_key),
};

static void keyway_init(Object *object)
{
    keyway_card_init(&KEYWAY(object)->card, &keyway_qemu_host);
}

static void keyway_finalize(Object *object)
{
    keyway_card_destroy(&KEYWAY(object)->card);
    g_free(KEYWAY(object)->name);
}

static void keyway_class_init(ObjectClass *class, void *data)
{
    PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);
    DeviceClass *device = DEVICE_CLASS(class);

    pci->realize = keyway_realize;
    pci->exit = keyway_exit;
    pci->config_read = keyway_config_read;
    pci->config_write = keyway_config_write;
    pci->vendor_id = KW_PCI_VENDOR;
    pci->device_id = KW_PCI_DEVICE;
    pci->class_id = KW_PCI_CLASS;
    pci->revision = 1;

    device->desc = "Keyway crypto accelerator";
    device->vmsd = &keyway_vmstate;
    set_bit(DEVICE_CATEGORY_MISC, device->categories);
    device_class_set_props(device, keyway_properties);
    object_property_set_default_uint(object_class_property_find(class, "caps"),
                                     kw_engine_known_caps());
    keyway_inject_add_properties(class);
    RESETTABLE_CLASS(class)->phases.hold = keyway_reset_hold;
}

static const TypeInfo keyway_types[] = {
    {
        .name = TYPE_KEYWAY,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(KeywayDevice),
        .instance_init = keyway_init,
        .instance_finalize = keyway_finalize,
        .class_init = keyway_class_init,
        .interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
    },
};

DEFINE_TYPES(keyway_types)
