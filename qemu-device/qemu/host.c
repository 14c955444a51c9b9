/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What QEMU gives the core: guest RAM, interrupts, threads and tracing. */
#include "qemu/osdep.h"

#include "../core/worker.h"
#include "device.h"
#include "trace/trace-hw_keyway.h"

static void lock(KeywayCard *card)
{
    bql_lock();
}

static void unlock(KeywayCard *card)
{
    bql_unlock();
}

static void trace(KeywayCard *card, const KeywayTrace *trace)
{
    const char *name = keyway_device_of(card)->name;
    const uint64_t *v = trace->values;

    switch (trace->event) {
    case KEYWAY_EVENT_RESET:
        trace_keyway_reset(name);
        break;
    case KEYWAY_EVENT_FATAL:
        trace_keyway_fatal(name, v[0], trace->text);
        if (v[0] != KW_FATAL_INTERNAL && v[0] != KW_FATAL_STATE_LOST) {
            qemu_log_mask(LOG_GUEST_ERROR, "keyway %s: fatal: %s\n", name,
                          trace->text);
        }
        break;
    case KEYWAY_EVENT_INTERRUPT:
        trace_keyway_interrupt(name, v[0]);
        break;
    case KEYWAY_EVENT_FAULT:
        trace_keyway_fault(name, trace->text, v[0]);
        break;
    case KEYWAY_EVENT_QUEUE_ENABLE:
        trace_keyway_queue_enable(name, v[0], v[1], v[2], v[3]);
        break;
    case KEYWAY_EVENT_COMMAND:
        trace_keyway_command(name, v[0], v[1], v[2], v[3]);
        break;
    case KEYWAY_EVENT_COMPLETION:
        trace_keyway_completion(name, v[0], v[1], v[2], v[3]);
        break;
    case KEYWAY_EVENT_READ:
        trace_keyway_read(name, v[0], v[1]);
        break;
    case KEYWAY_EVENT_WRITE:
        trace_keyway_write(name, v[0], v[1]);
        break;
    case KEYWAY_EVENT_BAD_READ:
        qemu_log_mask(LOG_GUEST_ERROR,
                      "keyway %s: no %u-byte register to read at 0x%" PRIx64
                      "\n",
                      name, (unsigned)v[1], v[0]);
        break;
    }
}

static bool is_bus_master(KeywayCard *card)
{
    const PCIDevice *pci = &keyway_device_of(card)->parent_obj;
    uint16_t power = pci_get_word(pci->config + pci->pm_cap + PCI_PM_CTRL);

    return pci_get_word(pci->config + PCI_COMMAND) & PCI_COMMAND_MASTER &&
           !(power & PCI_PM_CTRL_STATE_MASK);
}

static void interrupt(KeywayCard *card, unsigned vector)
{
    msix_notify(&keyway_device_of(card)->parent_obj, vector);
}

static void clear_interrupt(KeywayCard *card, unsigned vector)
{
    msix_clr_pending(&keyway_device_of(card)->parent_obj, vector);
}

/* Only RAM will do: anything else would need the big lock inside the gate. */
static void *translate(KeywayCard *card, uint64_t addr, size_t *length,
                       bool write)
{
    KeywayDevice *device = keyway_device_of(card);
    MemTxAttrs attrs = MEMTXATTRS_UNSPECIFIED;
    hwaddr offset, run = *length;
    MemoryRegion *region;

    /* For the first ring. At realize, the IOMMU may be yet to come. */
    if (!device->dma) {
        device->dma = pci_device_iommu_address_space(&device->parent_obj);
        /* An IOMMU reports a fault with an interrupt. */
        card->translation_needs_lock = device->dma != &address_space_memory;
    }
    region = address_space_translate(device->dma, addr, &offset, &run, write,
                                     attrs);
    if (!memory_region_is_ram(region) ||
        !memory_access_is_direct(region, write, attrs)) {
        return NULL;
    }
    *length = run;
    return qemu_map_ram_ptr(region->ram_block, offset);
}

static void *pin(void *start)
{
    ram_addr_t offset;
    MemoryRegion *region = memory_region_from_host(start, &offset);

    memory_region_ref(region);
    return region;
}

static void unpin(void *region)
{
    memory_region_unref(region);
}

/*
 * Marks pages dirty and drops code translated from them. Unmapping is QEMU's
 * only public way to do both, and it consumes a reference.
 */
static void written(KeywayCard *card, void *start, size_t length)
{
    pin(start);
    address_space_unmap(keyway_device_of(card)->dma, start, length, true,
                        length);
}

const KeywayHost keyway_qemu_host = {
    .lock = lock,
    .unlock = unlock,
    .now_ns = get_clock,
    .trace = trace,
    .is_bus_master = is_bus_master,
    .interrupt = interrupt,
    .clear_interrupt = clear_interrupt,
    .translate = translate,
    .written = written,
    /* RCU keeps RAM that is being unplugged alive. */
    .begin_dma = rcu_read_lock,
    .end_dma = rcu_read_unlock,
    .pin = pin,
    .unpin = unpin,
};

static void release_device(void *device)
{
    object_unref(device);
}

/*
 * Unplugging holds the big lock, which a thread may be waiting for, so it
 * cannot join the threads. Instead each keeps the device alive until it ends.
 */
static void *worker_thread(void *opaque)
{
    KeywayWorker *worker = opaque;

    rcu_register_thread();
    keyway_worker_run(worker);
    rcu_unregister_thread();
    aio_bh_schedule_oneshot(qemu_get_aio_context(), release_device,
                            keyway_device_of(worker->port.card));
    return NULL;
}

void keyway_threads_start(KeywayDevice *device)
{
    for (unsigned i = 0; i < device->card.worker_count; i++) {
        KeywayWorker *worker = &device->card.workers[i];
        QemuThread thread;

        object_ref(device);
        qemu_thread_create(&thread, worker->name, worker_thread, worker,
                           QEMU_THREAD_DETACHED);
    }
}
