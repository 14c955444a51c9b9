/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Access to guest RAM from threads that do not hold the big lock. */
#include "qemu/osdep.h"

#include "model.h"

bool keyway_port_is_current(const KeywayPort *port)
{
    return qatomic_load_acquire(&port->card->epoch) == port->epoch;
}

static bool try_gate(KeywayPort *port)
{
    g_mutex_lock(&port->gate);
    port->inside = keyway_port_is_current(port) &&
                   !qatomic_read(&port->card->paused);
    if (!port->inside) {
        g_mutex_unlock(&port->gate);
    }
    return port->inside;
}

/* Waits while the machine is stopped. Fails if the port's work is abandoned. */
bool keyway_port_enter(KeywayPort *port)
{
    KeywayCard *card = port->card;

    while (!try_gate(port)) {
        g_mutex_lock(&card->change_lock);
        while (card->paused && keyway_port_is_current(port)) {
            g_cond_wait(&card->changed, &card->change_lock);
        }
        g_mutex_unlock(&card->change_lock);
        if (!keyway_port_is_current(port)) {
            return false;
        }
    }
    /* Keeps RAM that is being unplugged alive under our pointers. */
    rcu_read_lock();
    return true;
}

void keyway_port_leave(KeywayPort *port)
{
    if (port->inside) {
        port->inside = false;
        rcu_read_unlock();
        g_mutex_unlock(&port->gate);
    }
}

/* Leaves the gate. Returns early if the port's work is abandoned. */
void keyway_port_sleep_until(KeywayPort *port, int64_t deadline_ns)
{
    int64_t deadline_us = DIV_ROUND_UP(deadline_ns, SCALE_US);
    KeywayCard *card = port->card;

    keyway_port_leave(port);
    g_mutex_lock(&card->change_lock);
    while (keyway_port_is_current(port) && get_clock() < deadline_ns) {
        g_cond_wait_until(&card->changed, &card->change_lock, deadline_us);
    }
    g_mutex_unlock(&card->change_lock);
}

static void change_gates(KeywayCard *card, unsigned epoch, bool paused)
{
    KeywayPort *port;

    assert(bql_locked());
    g_mutex_lock(&card->change_lock);
    qatomic_store_release(&card->epoch, epoch);
    qatomic_set(&card->paused, paused);
    g_cond_broadcast(&card->changed);
    g_mutex_unlock(&card->change_lock);

    QSLIST_FOREACH(port, &card->ports, link) {
        g_mutex_lock(&port->gate);
        g_mutex_unlock(&port->gate);
    }
}

void keyway_dma_abandon(KeywayCard *card)
{
    change_gates(card, card->epoch + 1, card->paused);
}

void keyway_dma_pause(KeywayCard *card, bool paused)
{
    change_gates(card, card->epoch, paused);
}

/* Only RAM will do: anything else would need the big lock inside the gate. */
static uint8_t *translate(KeywayCard *card, uint64_t addr, size_t *length,
                          bool write, MemoryRegion **region)
{
    MemTxAttrs attrs = MEMTXATTRS_UNSPECIFIED;
    hwaddr offset, run = *length;

    *region = address_space_translate(card->dma, addr, &offset, &run, write,
                                      attrs);
    if (!memory_region_is_ram(*region) ||
        !memory_access_is_direct(*region, write, attrs)) {
        return NULL;
    }
    *length = run;
    return qemu_map_ram_ptr((*region)->ram_block, offset);
}

/*
 * An IOMMU reports a fault with an interrupt, which needs the big lock, so step
 * outside the gate. RCU keeps earlier pointers valid. If the gate has shut
 * meanwhile, the command fails without a write and the worker sees why.
 */
static void *map_through_iommu(KeywayPort *port, uint64_t addr, size_t *length,
                               bool write)
{
    MemoryRegion *region;
    void *start = NULL;

    g_mutex_unlock(&port->gate);
    bql_lock();
    if (keyway_port_is_current(port) && !port->card->paused) {
        start = translate(port->card, addr, length, write, &region);
    }
    if (!try_gate(port)) {
        rcu_read_unlock();
        start = NULL;
    }
    bql_unlock();
    return start;
}

static void *port_map(KwMemory *memory, uint64_t addr, size_t *length,
                      bool write)
{
    KeywayPort *port = container_of(memory, KeywayPort, memory);
    MemoryRegion *region;

    if (!port->inside) {
        return NULL;
    }
    if (port->card->dma != &address_space_memory) {
        return map_through_iommu(port, addr, length, write);
    }
    return translate(port->card, addr, length, write, &region);
}

/*
 * Marks pages dirty and drops code translated from them. Unmapping is QEMU's
 * only public way to do both, and it consumes a reference.
 */
void keyway_dma_written(KeywayCard *card, void *start, size_t length)
{
    ram_addr_t offset;

    memory_region_ref(memory_region_from_host(start, &offset));
    address_space_unmap(card->dma, start, length, true, length);
}

static void port_written(KwMemory *memory, void *start, size_t length)
{
    keyway_dma_written(container_of(memory, KeywayPort, memory)->card, start,
                       length);
}

static void port_release(KwMemory *memory)
{
    keyway_port_leave(container_of(memory, KeywayPort, memory));
}

static bool port_acquire(KwMemory *memory)
{
    return keyway_port_enter(container_of(memory, KeywayPort, memory));
}

void keyway_port_init(KeywayPort *port, KeywayCard *card)
{
    port->memory = (KwMemory){
        .map = port_map,
        .written = port_written,
        .release = port_release,
        .acquire = port_acquire,
    };
    port->card = card;
    g_mutex_init(&port->gate);
    QSLIST_INSERT_HEAD(&card->ports, port, link);
}

/* On failure, the pages mapped so far are left for keyway_ring_unmap(). */
bool keyway_ring_map(KeywayCard *card, KeywayRing *ring, uint64_t addr,
                     size_t length, bool read, bool write)
{
    RCU_READ_LOCK_GUARD();

    if (addr + (length - 1) < addr) {
        return false;
    }
    for (size_t done = 0; done < length; done += KEYWAY_PAGE_SIZE) {
        size_t wanted = MIN(length - done, KEYWAY_PAGE_SIZE), run = wanted;
        MemoryRegion *region;
        uint8_t *page = translate(card, addr + done, &run, write, &region);

        if (page && read && write) {
            page = translate(card, addr + done, &run, false, &region);
        }
        if (!page || run < wanted) {
            return false;
        }
        memory_region_ref(region);
        ring->regions[ring->page_count] = region;
        ring->pages[ring->page_count++] = page;
    }
    return true;
}

void keyway_ring_unmap(KeywayRing *ring)
{
    while (ring->page_count) {
        memory_region_unref(ring->regions[--ring->page_count]);
    }
}
