/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card's state: halting, failure, pausing and interrupts. */
#include "control.h"
#include "port.h"
#include "queue.h"
#include "strike.h"

uint32_t keyway_heartbeat(KeywayCard *card)
{
    if (card->fault == KEYWAY_FAULT_STALL) {
        return card->stalled_heartbeat;
    }
    return card->host->now_ns() / KEYWAY_MS;
}

/* An interrupt is a memory write, so it waits until the card may make one. */
static void raise_vector(KeywayCard *card, unsigned vector)
{
    if (card->paused || !card->host->is_bus_master(card)) {
        card->held_vectors[vector] = true;
    } else if (card->fault == KEYWAY_FAULT_LOSE_INTERRUPTS) {
        keyway_strike_interrupt(card, vector);
    } else {
        keyway_trace(card, KEYWAY_EVENT_INTERRUPT, { vector });
        card->interrupts++;
        card->host->interrupt(card, vector);
    }
}

static void raise_held_vectors(KeywayCard *card)
{
    for (unsigned vector = 0; vector <= card->settings.queue_pairs; vector++) {
        if (card->held_vectors[vector]) {
            card->held_vectors[vector] = false;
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
    for (unsigned i = 0; i < card->settings.queue_pairs; i++) {
        keyway_queue_unmap(card, &card->queues[i]);
    }
}

/* All of a reset but its effect on injected faults. */
void keyway_wipe(KeywayCard *card)
{
    keyway_trace(card, KEYWAY_EVENT_RESET);
    keyway_halt(card);

    for (unsigned i = 0; i < card->settings.queue_pairs; i++) {
        card->queues[i] = (KeywayQueue){ .index = i };
    }
    for (int i = 0; i < KW_CLASSES; i++) {
        KeywayEngines *engines = &card->engines[i];

        kw_cache_forget(engines->cache, 0);
        pthread_mutex_lock(&engines->lock);
        engines->earlier_busy_ns += engines->busy_ns;
        engines->earlier_completed += engines->completed;
        engines->busy_ns = 0;
        engines->completed = 0;
        engines->resume_at = engines->rsa_free_at;
        pthread_mutex_unlock(&engines->lock);
    }
    for (unsigned vector = 0; vector <= card->settings.queue_pairs; vector++) {
        card->held_vectors[vector] = false;
        if (card->host->clear_interrupt) {
            card->host->clear_interrupt(card, vector);
        }
    }
    card->fatal_cause = KW_FATAL_NONE;
}

void keyway_fail(KeywayCard *card, enum kw_fatal_cause cause, const char *why)
{
    if (card->fatal_cause || card->vanished) {
        return;
    }
    keyway_trace(card, KEYWAY_EVENT_FATAL, { cause }, why);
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
    if (card->host->is_bus_master(card)) {
        raise_held_vectors(card);
        return;
    }
    for (unsigned i = 0; i < card->settings.queue_pairs; i++) {
        if (card->queues[i].enabled) {
            keyway_fail(card, KW_FATAL_QUEUE_DMA,
                        "bus mastering stopped with a queue enabled");
        }
    }
}

void keyway_port_fail(KeywayPort *port, enum kw_fatal_cause cause,
                      const char *why)
{
    KeywayCard *card = port->card;

    keyway_port_leave(port);
    card->host->lock(card);
    if (keyway_port_is_current(port)) {
        keyway_fail(card, cause, why);
    }
    card->host->unlock(card);
}

/* Quicker than asking the front end's main thread to do it. */
void keyway_port_interrupt(KeywayPort *port, unsigned vector)
{
    KeywayCard *card = port->card;

    keyway_port_leave(port);
    card->host->lock(card);
    if (keyway_port_is_current(port)) {
        raise_vector(card, vector);
    }
    card->host->unlock(card);
}
