/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a front end gives the core. The front end embeds the KeywayCard in a
 * structure of its own, and finds that from the card.
 *
 * The front end has a lock, here called the big lock, which it holds whenever
 * it calls the core, except to run a worker. That lock is also held for each
 * call below, unless the comment says otherwise.
 */
#ifndef KEYWAY_CORE_HOST_H
#define KEYWAY_CORE_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct KeywayCard KeywayCard;

/* Each event lists its values, and its text if it has one. */
typedef enum KeywayEvent {
    KEYWAY_EVENT_RESET,
    KEYWAY_EVENT_FATAL,        /* cause; why */
    KEYWAY_EVENT_INTERRUPT,    /* vector */
    KEYWAY_EVENT_FAULT,        /* commands in flight; the fault's name */
    KEYWAY_EVENT_QUEUE_ENABLE, /* queue, class, depth, vector */
    KEYWAY_EVENT_COMMAND,      /* queue, id, opcode, length */
    KEYWAY_EVENT_COMPLETION,   /* queue, id, status, length */
    KEYWAY_EVENT_READ,         /* offset, value */
    KEYWAY_EVENT_WRITE,        /* offset, value */
    KEYWAY_EVENT_BAD_READ,     /* offset, size */
} KeywayEvent;

typedef struct KeywayTrace {
    KeywayEvent event;
    uint64_t values[4];
    const char *text;
} KeywayTrace;

typedef struct KeywayHost {
    /* How a worker takes the big lock. */
    void (*lock)(KeywayCard *card);
    void (*unlock)(KeywayCard *card);
    /* From any thread. It never goes back, and keeps pace with real time. */
    int64_t (*now_ns)(void);
    /* Optional, and from any thread. It must not take the big lock. */
    void (*trace)(KeywayCard *card, const KeywayTrace *trace);

    /* Whether the card may touch memory and interrupt. */
    bool (*is_bus_master)(KeywayCard *card);
    void (*interrupt)(KeywayCard *card, unsigned vector);
    /* Optional. Drops an interrupt that is pending because it is masked. */
    void (*clear_interrupt)(KeywayCard *card, unsigned vector);

    /*
     * Returns a pointer to the RAM at bus address @addr, or NULL. May shorten
     * *@length, but not to 0. Workers call it without the big lock, unless
     * translation_needs_lock is set in the card.
     */
    void *(*translate)(KeywayCard *card, uint64_t addr, size_t *length,
                       bool write);
    /* Optional. Workers report each write, without the big lock. */
    void (*written)(KeywayCard *card, void *start, size_t length);
    /*
     * Optional, as a pair. A thread translates and uses pointers between these,
     * so memory that is taken away meanwhile must stay mapped. Neither waits.
     */
    void (*begin_dma)(void);
    void (*end_dma)(void);
    /*
     * Optional, as a pair. They keep a ring's page mapped beyond end_dma().
     * It is the one that this thread translated last.
     */
    void *(*pin)(void *page);
    void (*unpin)(void *pinned);
} KeywayHost;

#endif
