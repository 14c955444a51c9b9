/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The card's state, as the core's files share it. Documentation/qemu-model.rst
 * explains the threads.
 *
 * Locks nest as: the big lock, a port's gate, a class's lock. The card changes
 * state only under the big lock, and then waits at every gate. So a thread
 * inside its gate must never need the big lock, sleep, or compute for long.
 */
#ifndef KEYWAY_CORE_MODEL_H
#define KEYWAY_CORE_MODEL_H

#include <pthread.h>
#include <stdatomic.h>

#include "../engine/engine.h"
#include "host.h"

#define KEYWAY_US     INT64_C(1000)
#define KEYWAY_MS     INT64_C(1000000)
#define KEYWAY_SECOND INT64_C(1000000000)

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
    void *pins[KEYWAY_RING_PAGES];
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
    _Atomic uint32_t started;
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
    atomic_bool stalled; /* by an injected fault */

    pthread_mutex_t lock; /* the rest */
    pthread_cond_t kicked;
    unsigned kicks, sleepers, pollers;
    /* Pollers read these two without the lock. */
    KeywayQueue *_Atomic queues[KW_MAX_QUEUE_PAIRS];
    atomic_uint queue_count;
    unsigned next_queue;
    uint64_t busy_ns, completed;
    uint64_t earlier_busy_ns, earlier_completed; /* before the last reset */
    int64_t rsa_free_at;
    _Atomic int64_t resume_at; /* so that a reset cuts no period short */
} KeywayEngines;

/* One thread's way to guest memory. */
typedef struct KeywayPort {
    KwMemory memory; /* first, so that it leads to the port */
    KeywayCard *card;
    pthread_mutex_t gate; /* held while the thread may touch guest memory */
    bool inside;
    unsigned epoch; /* in which the thread's work began */
} KeywayPort;

/* A command, from its ring to its completion. */
typedef struct KeywayJob {
    KeywayQueue *queue;
    struct kw_command command;
    KwOutcome outcome;
    KeywayFault fault;
    int64_t busy_ns;
} KeywayJob;

typedef struct KeywayWorker {
    KeywayPort port;
    const char *name;       /* for its thread */
    KeywayEngines *engines; /* NULL for the thread that delays */
    KwEngine *engine;
    int64_t now;     /* the end of one command is the start of the next */
    int64_t rsa_lag; /* how far late wake-ups have put us behind rsa-rate */
} KeywayWorker;

/* Jobs whose completions wait for latency-us, oldest first. */
typedef struct KeywayDelays {
    pthread_mutex_t lock;
    pthread_cond_t added;
    struct KeywayDelayedJob *first, *last;
    bool ended;
} KeywayDelays;

/* Documentation/qemu-model.rst describes them, as properties. */
typedef struct KeywaySettings {
    uint32_t engine_count;
    uint32_t queue_depth;
    uint32_t queue_pairs;
    uint32_t rsa_rate;
    uint32_t latency_us;
    uint32_t caps;
    uint32_t cached_keys; /* in each class; no property */
    bool claim_1_1;
    bool previous_serves;
} KeywaySettings;

struct KeywayCard {
    /* Constant once the card is prepared */
    const KeywayHost *host;
    KeywaySettings settings;
    KwVault *vault; /* NULL without a master key */
    uint32_t caps;  /* those of the settings that libcrypto has */
    KeywayWorker *workers;
    unsigned worker_count;

    /* Under the big lock */
    enum kw_fatal_cause fatal_cause;
    bool vanished, fault_sticky;
    uint32_t stalled_heartbeat;
    bool held_vectors[KEYWAY_MAX_VECTORS];
    KeywayQueue *queues;

    /* Written under the big lock, read anywhere */
    atomic_bool translation_needs_lock; /* the front end's to set */
    _Atomic KeywayFault fault;
    atomic_bool unplugged;
    atomic_uint epoch; /* advances to abandon all work */
    atomic_bool paused;
    pthread_mutex_t change_lock; /* also held to write epoch and paused */
    pthread_cond_t changed;

    _Atomic KeywayFault armed_fault; /* yet to fire; claimed atomically */
    _Atomic uint64_t faults_fired, faults_hit, faults_in_flight;
    _Atomic uint64_t doorbells, interrupts;

    KeywayEngines engines[KW_CLASSES];
    KeywayDelays delays;
};

/* The arguments after @card are those of a KeywayTrace. */
#define keyway_trace(card, ...)                                                \
    do {                                                                       \
        if ((card)->host->trace) {                                             \
            (card)->host->trace(card, &(KeywayTrace){ .event = __VA_ARGS__ }); \
        }                                                                      \
    } while (0)

static inline bool keyway_is_depth(uint32_t depth, uint32_t most)
{
    return depth >= KW_MIN_QUEUE_DEPTH && depth <= most &&
           !(depth & (depth - 1));
}

#endif
