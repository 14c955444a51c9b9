/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Access to guest RAM from threads that do not hold the big lock. */
#include <sys/param.h>
#include <time.h>

#include "port.h"

static void begin_dma(const KeywayCard *card)
{
    if (card->host->begin_dma) {
        card->host->begin_dma();
    }
}

static void end_dma(const KeywayCard *card)
{
    if (card->host->end_dma) {
        card->host->end_dma();
    }
}

bool keyway_port_is_current(const KeywayPort *port)
{
    return port->card->epoch == port->epoch;
}

static bool try_gate(KeywayPort *port)
{
    pthread_mutex_lock(&port->gate);
    port->inside = keyway_port_is_current(port) && !port->card->paused;
    if (!port->inside) {
        pthread_mutex_unlock(&port->gate);
    }
    return port->inside;
}

/* Waits while the machine is stopped. Fails if the port's work is abandoned. */
bool keyway_port_enter(KeywayPort *port)
{
    KeywayCard *card = port->card;

    while (!try_gate(port)) {
        pthread_mutex_lock(&card->change_lock);
        while (card->paused && keyway_port_is_current(port)) {
            pthread_cond_wait(&card->changed, &card->change_lock);
        }
        pthread_mutex_unlock(&card->change_lock);
        if (!keyway_port_is_current(port)) {
            return false;
        }
    }
    begin_dma(card);
    return true;
}

void keyway_port_leave(KeywayPort *port)
{
    if (port->inside) {
        port->inside = false;
        end_dma(port->card);
        pthread_mutex_unlock(&port->gate);
    }
}

/* Leaves the gate. Returns early if the port's work is abandoned. */
void keyway_port_sleep_until(KeywayPort *port, int64_t deadline_ns)
{
    KeywayCard *card = port->card;

    keyway_port_leave(port);
    pthread_mutex_lock(&card->change_lock);
    while (keyway_port_is_current(port)) {
        int64_t left = deadline_ns - card->host->now_ns();
        struct timespec until;

        if (left <= 0) {
            break;
        }
        clock_gettime(CLOCK_MONOTONIC, &until);
        left += until.tv_nsec;
        until.tv_sec += left / KEYWAY_SECOND;
        until.tv_nsec = left % KEYWAY_SECOND;
        pthread_cond_clockwait(&card->changed, &card->change_lock,
                               CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&card->change_lock);
}

static void change_gates(KeywayCard *card, unsigned epoch, bool paused)
{
    pthread_mutex_lock(&card->change_lock);
    card->epoch = epoch;
    card->paused = paused;
    pthread_cond_broadcast(&card->changed);
    pthread_mutex_unlock(&card->change_lock);

    for (unsigned i = 0; i < card->worker_count; i++) {
        pthread_mutex_lock(&card->workers[i].port.gate);
        pthread_mutex_unlock(&card->workers[i].port.gate);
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

/*
 * Steps outside the gate to take the big lock. Earlier pointers stay valid
 * until end_dma(). If the gate has shut meanwhile, the command fails without a
 * write and the worker sees why.
 */
static void *map_under_lock(KeywayPort *port, uint64_t addr, size_t *length,
                            bool write)
{
    KeywayCard *card = port->card;
    void *start = NULL;

    pthread_mutex_unlock(&port->gate);
    card->host->lock(card);
    if (keyway_port_is_current(port) && !port->card->paused) {
        start = card->host->translate(card, addr, length, write);
    }
    if (!try_gate(port)) {
        end_dma(port->card);
        start = NULL;
    }
    card->host->unlock(card);
    return start;
}

static void *port_map(KwMemory *memory, uint64_t addr, size_t *length,
                      bool write)
{
    KeywayPort *port = (KeywayPort *)memory;

    if (!port->inside) {
        return NULL;
    }
    if (port->card->translation_needs_lock) {
        return map_under_lock(port, addr, length, write);
    }
    return port->card->host->translate(port->card, addr, length, write);
}

void keyway_dma_written(KeywayCard *card, void *start, size_t length)
{
    if (card->host->written) {
        card->host->written(card, start, length);
    }
}

static void port_written(KwMemory *memory, void *start, size_t length)
{
    keyway_dma_written(((KeywayPort *)memory)->card, start, length);
}

static void port_release(KwMemory *memory)
{
    keyway_port_leave((KeywayPort *)memory);
}

static bool port_acquire(KwMemory *memory)
{
    return keyway_port_enter((KeywayPort *)memory);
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
    pthread_mutex_init(&port->gate, NULL);
}

static bool add_page(KeywayCard *card, KeywayRing *ring, uint64_t addr,
                     size_t length, bool read, bool write)
{
    const KeywayHost *host = card->host;
    size_t run = length;
    uint8_t *page = host->translate(card, addr, &run, write);

    if (page && read && write) {
        page = host->translate(card, addr, &run, false);
    }
    if (!page || run < length) {
        return false;
    }
    ring->pins[ring->page_count] = host->pin ? host->pin(page) : NULL;
    ring->pages[ring->page_count++] = page;
    return true;
}

/* On failure, the pages mapped so far are left for keyway_ring_unmap(). */
bool keyway_ring_map(KeywayCard *card, KeywayRing *ring, uint64_t addr,
                     size_t length, bool read, bool write)
{
    bool ok = addr + (length - 1) >= addr;

    begin_dma(card);
    for (size_t done = 0; ok && done < length; done += KEYWAY_PAGE_SIZE) {
        ok = add_page(card, ring, addr + done,
                      MIN(length - done, KEYWAY_PAGE_SIZE), read, write);
    }
    end_dma(card);
    return ok;
}

void keyway_ring_unmap(KeywayCard *card, KeywayRing *ring)
{
    for (unsigned i = 0; card->host->unpin && i < ring->page_count; i++) {
        card->host->unpin(ring->pins[i]);
    }
    ring->page_count = 0;
}
