/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card as a QEMU device: properties, configuration space and migration. */
#include "qemu/osdep.h"

#include "../core/model.h"

#define REGISTER_BAR   0
#define MSIX_BAR       2
#define PM_OFFSET      0x60
#define EXPRESS_OFFSET 0x80
#define AER_OFFSET     0x100

#define MAX_RSA_RATE   1000000
#define MAX_LATENCY_US 10000000

static bool check_range(const char *name, uint32_t value, uint32_t min,
                        uint32_t max, Error **errp)
{
    if (value < min || value > max) {
        error_setg(errp, "%s must be from %u to %u, not %u", name, min, max,
                   value);
        return false;
    }
    return true;
}

static bool check_properties(KeywayCard *card, Error **errp)
{
    if (!check_range("engines", card->engine_count, 1, KEYWAY_MAX_ENGINES,
                     errp) ||
        !check_range("queue-depth", card->queue_depth, KW_MIN_QUEUE_DEPTH,
                     KW_MAX_QUEUE_DEPTH, errp) ||
        !check_range("queue-pairs", card->queue_pairs, KW_MIN_QUEUE_PAIRS,
                     KW_MAX_QUEUE_PAIRS, errp) ||
        !check_range("rsa-rate", card->rsa_rate, 0, MAX_RSA_RATE, errp) ||
        !check_range("latency-us", card->latency_us, 0, MAX_LATENCY_US, errp)) {
        return false;
    }
    if (!is_power_of_2(card->queue_depth)) {
        error_setg(errp, "queue-depth must be a power of two, not %u",
                   card->queue_depth);
        return false;
    }
    if (card->caps & ~kw_engine_known_caps()) {
        error_setg(errp, "caps must be a subset of 0x%x, not 0x%x",
                   kw_engine_known_caps(), card->caps);
        return false;
    }
    if (!pci_bus_is_express(pci_get_bus(&card->parent_obj))) {
        error_setg(errp, "keyway needs a PCI Express bus, as on -machine q35");
        return false;
    }
    return true;
}

static bool add_capabilities(KeywayCard *card, Error **errp)
{
    PCIDevice *pci = &card->parent_obj;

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

    if (msix_init_exclusive_bar(pci, card->queue_pairs + 1, MSIX_BAR, errp)) {
        pcie_aer_exit(pci);
        return false;
    }
    for (unsigned vector = 0; vector <= card->queue_pairs; vector++) {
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
    KeywayCard *card = KEYWAY(pci);

    if (!check_properties(card, errp) || !keyway_vault_create(card, errp) ||
        !keyway_workers_create(card, errp) || !add_capabilities(card, errp)) {
        return;
    }
    card->name = g_strdup(pci->qdev.id ? pci->qdev.id : TYPE_KEYWAY);
    card->queues = g_new0(KeywayQueue, card->queue_pairs);

    memory_region_init_io(&card->bar, OBJECT(card), &keyway_register_ops, card,
                          "keyway-registers", KW_BAR_SIZE);
    pci_register_bar(pci, REGISTER_BAR,
                     PCI_BASE_ADDRESS_SPACE_MEMORY |
                         PCI_BASE_ADDRESS_MEM_TYPE_64,
                     &card->bar);

    card->paused = !runstate_is_live(runstate_get());
    card->run_state_handler =
        qemu_add_vm_change_state_handler(run_state_changed, card);
    keyway_fault_realize(card);
    keyway_workers_start(card);
}

static void keyway_exit(PCIDevice *pci)
{
    KeywayCard *card = KEYWAY(pci);

    qemu_del_vm_change_state_handler(card->run_state_handler);
    keyway_workers_stop(card);
    memory_region_del_subregion(&pci->msix_exclusive_bar, &card->msix_cover);
    msix_unuse_all_vectors(pci);
    msix_uninit_exclusive_bar(pci);
    pcie_aer_exit(pci);
    pcie_cap_exit(pci);
}

static uint32_t keyway_config_read(PCIDevice *pci, uint32_t offset, int size)
{
    if (KEYWAY(pci)->vanished) {
        return MAKE_64BIT_MASK(0, size * 8);
    }
    return pci_default_read_config(pci, offset, size);
}

static void keyway_config_write(PCIDevice *pci, uint32_t offset, uint32_t value,
                                int size)
{
    KeywayCard *card = KEYWAY(pci);
    bool was_bus_master = keyway_is_bus_master(card);

    if (card->vanished) {
        return;
    }
    pci_default_write_config(pci, offset, value, size);
    pcie_aer_write_config(pci, offset, value, size);
    pcie_cap_flr_write_config(pci, offset, value, size);
    if (keyway_is_bus_master(card) != was_bus_master) {
        keyway_bus_master_changed(card);
    }
}

static void keyway_reset_hold(Object *object, ResetType type)
{
    pcie_cap_deverr_reset(PCI_DEVICE(object));
    keyway_reset(KEYWAY(object));
}

/* Only PCI state travels, so keys stay out of the stream. */
static int keyway_post_load(void *card, int version)
{
    keyway_fail(card, KW_FATAL_STATE_LOST, "the machine was restored");
    return 0;
}

static const VMStateDescription keyway_vmstate = {
    .name = TYPE_KEYWAY,
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = keyway_post_load,
    .fields =
        (const VMStateField[]){
            VMSTATE_UINT32_EQUAL(queue_pairs, KeywayCard,
                                 "queue-pairs must be the same on both sides"),
            VMSTATE_PCI_DEVICE(parent_obj, KeywayCard),
            VMSTATE_MSIX(parent_obj, KeywayCard),
            VMSTATE_STRUCT(parent_obj.exp.aer_log, KeywayCard, 0,
                           vmstate_pcie_aer_log, PCIEAERLog),
            VMSTATE_END_OF_LIST(),
        },
};

static const Property keyway_properties[] = {
    DEFINE_PROP_UINT32("engines", KeywayCard, engine_count, 1),
    DEFINE_PROP_UINT32("queue-depth", KeywayCard, queue_depth, 256),
    DEFINE_PROP_UINT32("queue-pairs", KeywayCard, queue_pairs, 32),
    DEFINE_PROP_UINT32("rsa-rate", KeywayCard, rsa_rate, 0),
    DEFINE_PROP_UINT32("latency-us", KeywayCard, latency_us, 0),
    DEFINE_PROP_UNSIGNED_NODEFAULT("caps", KeywayCard, caps, qdev_prop_uint32,
                                   uint32_t),
    DEFINE_PROP_STRING("master-key", KeywayCard, master_key),
    DEFINE_PROP_STRING("previous-master-key", KeywayCard, previous_master_key),
};

static void keyway_init(Object *object)
{
    KeywayCard *card = KEYWAY(object);

    g_mutex_init(&card->change_lock);
    g_cond_init(&card->changed);
    for (int i = 0; i < KW_CLASSES; i++) {
        card->engines[i].card = card;
        card->engines[i].class_id = i;
        g_mutex_init(&card->engines[i].lock);
        g_cond_init(&card->engines[i].kicked);
    }
}

static void keyway_finalize(Object *object)
{
    KeywayCard *card = KEYWAY(object);

    keyway_workers_free(card);
    kw_vault_free(card->vault);
    for (int i = 0; i < KW_CLASSES; i++) {
        g_cond_clear(&card->engines[i].kicked);
        g_mutex_clear(&card->engines[i].lock);
    }
    g_cond_clear(&card->changed);
    g_mutex_clear(&card->change_lock);
    g_free(card->queues);
    g_free(card->name);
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
    keyway_fault_add_properties(class);
    RESETTABLE_CLASS(class)->phases.hold = keyway_reset_hold;
}

static const TypeInfo keyway_types[] = {
    {
        .name = TYPE_KEYWAY,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(KeywayCard),
        .instance_init = keyway_init,
        .instance_finalize = keyway_finalize,
        .class_init = keyway_class_init,
        .interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
    },
};

DEFINE_TYPES(keyway_types)
