/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Keyway card's PCI front end. Documentation/qemu-model.rst explains the
 * threads.
 *
 * Locks nest as: the big lock, a port's gate, a class's lock. The card changes
 * state only under the big lock, and then waits at every gate. So a thread
 * inside its gate must never need the big lock, sleep, or compute for long.
 */
#ifndef KEYWAY_H
#define KEYWAY_H

#include "../qemu/compat.h"
#include "../engine/engine.h"

#define TYPE_KEYWAY "keyway"
OBJECT_DECLARE_SIMPLE_TYPE(KeywayCard, KEYWAY)

#define KEYWAY_MAX_ENGINES 64
#define KEYWAY_MAX_VECTORS (KW_MAX_QUEUE_PAIRS + 1)
#define KEYWAY_PAGE_SIZE   4096
#define KEYWAY_RING_PAGES \
    (KW_MAX_QUEUE_DEPTH * sizeof(struct kw_command) / KEYWAY_PAGE_SIZE)

typedef enum KeywayFault {
    KEYWAY_FAULT_NONE,
    KEYWAY_FAULT_STALL,
    KEYWAY_FAULT_STALL_BULK,
    KEYWAY_FAULT_STALL_PUBKEY,
    KEYWAY_FAULT_FATAL,
    KEYWAY_FAULT_VANISH,
    KEYWAY_FAULT_LOSE_INTERRUPTS,
    /* From here on, each strikes one command. */
    KEYWAY_FAULT_LOSE_COMPLETION,
    KEYWAY_FAULT_BAD_COMPLETION,
    KEYWAY_FAULT_DUPLICATE_COMPLETION,
    KEYWAY_FAULT_BAD_LENGTH,
    KEYWAY_FAULT_INTERNAL_ERROR,
    KEYWAY_FAULT_DIE_MID_WRITE,
    KEYWAY_FAULT_DIE_MID_BACKUP,
    KEYWAY_FAULT_OVERWRITE_LIST,
    KEYWAY_FAULT__MAX,
} KeywayFault;

/* Guest memory that stays mapped, page by page. */
typedef struct KeywayRing {
    unsigned page_count;
    uint8_t *pages[KEYWAY_RING_PAGES];
    MemoryRegion *regions[KEYWAY_RING_PAGES]; /* referenced */
} KeywayRing;

/* An interrupt that waits for the host to stop submitting. */
typedef struct KeywayHold {
    bool active;
    uint32_t position; /* of the completion that it is for */
    uint32_t tail;     /* as last seen */
    int64_t since, tail_moved_at;
} KeywayHold;

typedef struct KeywayQueue {
    /* Registers and rings; constant while enabled */
    uint32_t registers[KW_QREG_ENABLE / sizeof(uint32_t)];
    bool enabled;
    unsigned index, depth, vector;
    struct KeywayEngines *engines;
    KeywayRing commands, completions, signals;

    /* Positions, under the class's lock */
    uint32_t tail; /* as last read */
    uint32_t started;
    uint32_t finished;
    uint32_t posted; /* differs from finished only by injected faults */
    uint32_t doorbell_at;
    KeywayHold hold;
} KeywayQueue;

/* What the engines of one class share. */
typedef struct KeywayEngines {
    KeywayCard *card;
    enum kw_class class_id;
    KwKeyCache *cache;

    GMutex lock; /* the rest */
    GCond kicked;
    unsigned kicks, sleepers, pollers;
    KeywayQueue *queues[KW_MAX_QUEUE_PAIRS];
    unsigned queue_count, next_queue;
    uint64_t busy_ns, completed;
    int64_t rsa_free_at;
} KeywayEngines;

/* One thread's way to guest memory. */
typedef struct KeywayPort {
    KwMemory memory;
    KeywayCard *card;
    GMutex gate; /* held while the thread may touch guest memory */
    bool inside;
    unsigned epoch; /* in which the thread's work began */
    QSLIST_ENTRY(KeywayPort) link;
} KeywayPort;

/* A command, from its ring to its completion. */
typedef struct KeywayJob {
    KeywayQueue *queue;
    struct kw_command command;
    KwOutcome outcome;
    KeywayFault fault;
    int64_t busy_ns;
} KeywayJob;

struct KeywayCard {
    PCIDevice parent_obj;

    /* Properties */
    uint32_t engine_count;
    uint32_t queue_depth;
    uint32_t queue_pairs;
    uint32_t rsa_rate;
    uint32_t latency_us;
    uint32_t caps;
    char *master_key, *previous_master_key; /* ids of secret objects */
    bool fault_sticky;

    /* Under the big lock */
    char *name;
    MemoryRegion bar, msix_cover;
    VMChangeStateEntry *run_state_handler;
    enum kw_fatal_cause fatal_cause;
    bool vanished;
    uint32_t stalled_heartbeat;
    DECLARE_BITMAP(held_vectors, KEYWAY_MAX_VECTORS);
    QSLIST_HEAD(, KeywayPort) ports;
    KeywayQueue *queues;

    /* Written under the big lock, read anywhere */
    AddressSpace *dma;
    KeywayFault fault;
    bool unplugged;
    unsigned epoch; /* advances to abandon all work */
    bool paused;
    GMutex change_lock; /* also held to write epoch and paused */
    GCond changed;

    KeywayFault armed_fault; /* yet to fire; claimed atomically */
    Stat64 faults_fired, faults_hit, faults_in_flight, doorbells, interrupts;

    KeywayEngines engines[KW_CLASSES];
    KwVault *vault; /* NULL without a master key */
    GPtrArray *workers;
    GAsyncQueue *delayed; /* with latency-us */
};

/* card.c: under the big lock, but for the last two, which take it */
bool keyway_is_bus_master(KeywayCard *card);
void keyway_halt(KeywayCard *card);
void keyway_reset(KeywayCard *card);
void keyway_fail(KeywayCard *card, enum kw_fatal_cause cause, const char *why);
void keyway_set_paused(KeywayCard *card, bool paused);
void keyway_bus_master_changed(KeywayCard *card);
void keyway_port_fail(KeywayPort *port, enum kw_fatal_cause cause,
                      const char *why);
void keyway_port_interrupt(KeywayPort *port, unsigned vector);

/* dma.c */
void keyway_port_init(KeywayPort *port, KeywayCard *card);
bool keyway_port_is_current(const KeywayPort *port);
bool keyway_port_enter(KeywayPort *port);
void keyway_port_leave(KeywayPort *port);
void keyway_port_sleep_until(KeywayPort *port, int64_t deadline_ns);
void keyway_dma_abandon(KeywayCard *card);
void keyway_dma_pause(KeywayCard *card, bool paused);
void keyway_dma_written(KeywayCard *card, void *start, size_t length);
bool keyway_ring_map(KeywayCard *card, KeywayRing *ring, uint64_t addr,
                     size_t length, bool read, bool write);
void keyway_ring_unmap(KeywayRing *ring);

/* queue.c: setting up under the big lock, the rest inside a gate */
typedef enum KeywayTake {
    KEYWAY_TAKE_NOTHING,
    KEYWAY_TAKE_COMMAND,
    KEYWAY_TAKE_OVERRUN,
    KEYWAY_TAKE_INTERRUPT, /* one that was held, for the job's queue */
} KeywayTake;

void keyway_queue_enable(KeywayCard *card, KeywayQueue *queue);
void keyway_queues_detach(KeywayCard *card);
void keyway_queue_unmap(KeywayQueue *queue);
uint64_t keyway_queues_in_flight(KeywayCard *card);
bool keyway_queues_have_work(KeywayEngines *engines);
KeywayTake keyway_queues_take(KeywayEngines *engines, KeywayJob *job);
void keyway_queues_ask_for_doorbell(KeywayEngines *engines);
KeywayTake keyway_queues_take_interrupt(KeywayEngines *engines, KeywayJob *job,
                                        int64_t now);
bool keyway_queues_hold_interrupts(const KeywayEngines *engines);
bool keyway_queue_complete(const KeywayJob *job, int64_t now);

/* worker.c */
bool keyway_workers_create(KeywayCard *card, Error **errp);
void keyway_workers_start(KeywayCard *card);
void keyway_workers_stop(KeywayCard *card);
void keyway_workers_free(KeywayCard *card);
void keyway_kick(KeywayEngines *engines);

/* master.c */
bool keyway_vault_create(KeywayCard *card, Error **errp);

/* registers.c */
extern const MemoryRegionOps keyway_register_ops;
uint32_t keyway_heartbeat(KeywayCard *card);

/* fault.c */
void keyway_fault_add_properties(ObjectClass *class);
void keyway_fault_realize(KeywayCard *card);
void keyway_fault_after_reset(KeywayCard *card);
bool keyway_fault_stalls(const KeywayEngines *engines);
bool keyway_fault_loses_interrupt(KeywayCard *card, unsigned vector);
void keyway_fault_execute(KeywayPort *port, KwEngine *engine, KeywayJob *job);

#endif
