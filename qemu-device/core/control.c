/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card's state: reset, failure, pausing and interrupts. */
#include "qemu/osdep.h"

#include "model.h"
#include "../qemu/trace.h"

bool keyway_is_bus_master(KeywayCard *card)
{
    const PCIDevice *pci = &card->parent_obj;
    uint16_t power = pci_get_word(pci->config + pci->pm_cap + PCI_PM_CTRL);

    return pci_get_word(pci->config + PCI_COMMAND) & PCI_COMMAND_MASTER &&
           !(power & PCI_PM_CTRL_STATE_MASK);
}

/* An interrupt is a memory write, so it waits until the card may make one. */
static void raise_vector(KeywayCard *card, unsigned vector)
{
    if (card->paused || !keyway_is_bus_master(card)) {
        set_bit(vector, card->held_vectors);
    } else if (!keyway_fault_loses_interrupt(card, vector)) {
        trace_keyway_interrupt(card->name, vector);
        stat64_add(&card->interrupts, 1);
        msix_notify(&card->parent_obj, vector);
    }
}

static void raise_held_vectors(KeywayCard *card)
{
    for (unsigned vector = 0; vector <= card->queue_pairs; vector++) {
        if (test_and_clear_bit(vector, card->held_vectors)) {
            raise_vector(card, vector);
        }
    }
}

/* On return, no thread touches guest memory or interrupts for earlier work. */
void keyway_halt(KeywayCard *card)
{
    /* First, so that a thread that joins the new epoch finds no queue. */
    keyway_queues_detach(card);
    keyway_dma_abandon(card);
    for (unsigned i = 0; i < card->queue_pairs; i++) {
        keyway_queue_unmap(&card->queues[i]);
    }
}

void keyway_reset(KeywayCard *card)
{
    trace_keyway_reset(card->name);
    keyway_halt(card);

    for (unsigned i = 0; i < card->queue_pairs; i++) {
        card->queues[i] = (KeywayQueue){ .index = i };
    }
    for (int i = 0; i < KW_CLASSES; i++) {
        KeywayEngines *engines = &card->engines[i];

        kw_cache_forget(engines->cache, 0);
        g_mutex_lock(&engines->lock);
        engines->busy_ns = 0;
        engines->completed = 0;
        engines->rsa_free_at = 0;
        g_mutex_unlock(&engines->lock);
    }
    for (unsigned vector = 0; vector <= card->queue_pairs; vector++) {
        clear_bit(vector, card->held_vectors);
        msix_clr_pending(&card->parent_obj, vector);
    }
    card->fatal_cause = KW_FATAL_NONE;
    keyway_fault_after_reset(card);
}

void keyway_fail(KeywayCard *card, enum kw_fatal_cause cause, const char *why)
{
    if (card->fatal_cause || card->vanished) {
        return;
    }
    trace_keyway_fatal(card->name, cause, why);
    if (cause != KW_FATAL_INTERNAL && cause != KW_FATAL_STATE_LOST) {
        qemu_log_mask(LOG_GUEST_ERROR, "keyway %s: fatal: %s\n", card->name,
                      why);
    }
    keyway_halt(card);
    card->fatal_cause = cause;
    raise_vector(card, KW_VECTOR_EVENT);
}

void keyway_set_paused(KeywayCard *card, bool paused)
{
    keyway_dma_pause(card, paused);
    raise_held_vectors(card);
}

/*
 * A polling card gets no doorbell, so it cannot tell an idle queue from one
 * that it may not read. Hence any enabled queue makes this fatal.
 */
void keyway_bus_master_changed(KeywayCard *card)
{
    if (keyway_is_bus_master(card)) {
        raise_held_vectors(card);
        return;
    }
    for (unsigned i = 0; i < card->queue_pairs; i++) {
        if (card->queues[i].enabled) {
            keyway_fail(card, KW_FATAL_QUEUE_DMA,
                        "bus mastering stopped with a queue enabled");
        }
    }
}

void keyway_port_fail(KeywayPort *port, enum kw_fatal_cause cause,
                      const char *why)
{
    keyway_port_leave(port);
    bql_lock();
    if (keyway_port_is_current(port)) {
        keyway_fail(port->card, cause, why);
    }
    bql_unlock();
}

/* Quicker than a bottom half, and safe outside the gate. */
void keyway_port_interrupt(KeywayPort *port, unsigned vector)
{
    keyway_port_leave(port);
    bql_lock();
    if (keyway_port_is_current(port)) {
        raise_vector(port->card, vector);
    }
    bql_unlock();
}
