/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that has the keys and runs the card. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../../core/card.h"
#include "../../core/control.h"
#include "../../core/fault.h"
#include "../../core/registers.h"
#include "../../core/strike.h"
#include "../../core/worker.h"
#include "../base/clock.h"
#include "../base/confine.h"
#include "audit.h"
#include "engines.h"
#include "keys.h"
#include "ledger.h"
#include "memory.h"
#include "reporter.h"

#define CHANNEL STDIN_FILENO
#define MIB     ((size_t)1 << 20)

/* Generous bounds, so that a guest cannot make an allocation fail. */
#define STACK_BYTES       (1 * MIB)
#define BASE_BYTES        (40 * MIB)
#define ENGINE_PAIR_BYTES (KW_BULK_BUFFER_LIMIT + 4 * MIB)
#define CACHED_PAIR_BYTES (40 * 1024) /* a key of each class */
#define LEAST_CACHED_KEYS 64

static KeywayCard card;
static pthread_t threads[KW_CLASSES * KEYWAY_MAX_ENGINES + 1];

/* The big lock, and what it guards besides the card. */
static pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER;
static bool bus_master;
static int interrupt_fd = -1;

static void lock(KeywayCard *unused)
{
    pthread_mutex_lock(&big_lock);
}

static void unlock(KeywayCard *unused)
{
    pthread_mutex_unlock(&big_lock);
}

static bool is_bus_master(KeywayCard *unused)
{
    return bus_master;
}

static void interrupt(KeywayCard *unused, unsigned vector)
{
    eventfd_write(interrupt_fd, 1);
}

static const KeywayHost host = {
    .lock = lock,
    .unlock = unlock,
    .now_ns = clock_ns,
    .is_bus_master = is_bus_master,
    .interrupt = interrupt,
    .translate = memory_translate,
    .pin = memory_pin,
    .unpin = memory_unpin,
};

/* The cache is all that a guest can make grow, so it gets what is left. */
static uint32_t keys_within(const Options *options)
{
    size_t limit = options->memory_limit_mib * MIB;
    size_t fixed = BASE_BYTES +
                   MIN(options->card.engine_count, KEYWAY_MAX_ENGINES) *
                       ENGINE_PAIR_BYTES;
    size_t least = fixed + (size_t)LEAST_CACHED_KEYS * CACHED_PAIR_BYTES;

    if (limit < least) {
        errx(EXIT_USAGE, "with engines=%u, memory-limit must be at least %zu",
             options->card.engine_count, howmany(least, MIB));
    }
    return MIN((limit - fixed) / CACHED_PAIR_BYTES, KW_CACHE_KEYS);
}

static KeywayFault fault_named(const char *name)
{
    for (KeywayFault fault = 0; fault < KEYWAY_FAULT__MAX; fault++) {
        if (!strcmp(name ?: "none", keyway_fault_names[fault])) {
            return fault;
        }
    }
    errx(EXIT_USAGE, "there is no fault '%s'", name);
}

static void keep_what_the_guest_knows(void)
{
    char *kept = getenv(CHANNEL_VARIABLE);

    if (kept && *kept) {
        card.settings.queue_pairs = strtoul(kept, &kept, 10);
        card.settings.queue_depth = strtoul(kept, &kept, 10);
        card.settings.caps = strtoul(kept, NULL, 10) & kw_engine_known_caps();
    }
}

static void make_card(const Options *options)
{
    char problem[128];

    keyway_card_init(&card, &host);
    card.settings = options->card;
    keep_what_the_guest_knows();
    card.settings.cached_keys = keys_within(options);
    card.fault_sticky = options->fault_sticky;
    card.vault = keys_load(options);
    if (!keyway_card_prepare(&card, problem, sizeof(problem))) {
        errx(EXIT_USAGE, "%s", problem);
    }
    keyway_reset(&card);
    keyway_fault_inject(&card, fault_named(options->fault));
}

int engines_try(const Options *options)
{
    prctl(PR_SET_DUMPABLE, 0);
    make_card(options);
    keyway_card_destroy(&card);
    return EXIT_SUCCESS;
}

static void *run_worker(void *worker)
{
    prctl(PR_SET_NAME, ((KeywayWorker *)worker)->name);
    keyway_worker_run(worker);
    return NULL;
}

static void start_workers(void)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    for (unsigned i = 0; i < card.worker_count; i++) {
        if (pthread_create(&threads[i], NULL, run_worker, &card.workers[i])) {
            errx(EXIT_FAILURE, "cannot start a thread");
        }
    }
}

/* No result can be trusted now, and the link reports the card as failed. */
static void on_lost_memory(int number)
{
    _exit(EXIT_MEMORY_LOST);
}

static void greet(void)
{
    Greeting greeting = {
        .version = CHANNEL_VERSION,
        .queue_pairs = card.settings.queue_pairs,
        .queue_depth = card.settings.queue_depth,
        .caps = card.caps,
        .master = card.vault ? card.vault->master.fingerprint : 0,
        .previous_master = card.vault ? card.vault->previous.fingerprint : 0,
    };

    channel_send(CHANNEL, &greeting, sizeof(greeting), -1);
}

/* Under the big lock. Sets *@fd to -1 if it keeps the descriptor. */
static uint64_t obey(const Options *options, const Order *order, int *fd)
{
    switch ((OrderKind)order->kind) {
    case ORDER_START:
        ledger_open(*fd);
        reporter_begin(options, &card);
        if (order->value) {
            keyway_fail(&card, order->value, "the engines are new");
        }
        break;
    case ORDER_READ:
        return keyway_read(&card, order->addr, order->size);
    case ORDER_WRITE:
    case ORDER_POST:
        keyway_write(&card, order->addr, order->value, order->size);
        break;
    case ORDER_RESET:
        keyway_reset(&card);
        break;
    case ORDER_BUS_MASTER:
        bus_master = order->value;
        keyway_bus_master_changed(&card);
        break;
    case ORDER_MAP:
        memory_map(&card, order, *fd);
        break;
    case ORDER_UNMAP:
        memory_unmap(&card, order->addr, order->size);
        break;
    case ORDER_INTERRUPT:
        replace_fd(&interrupt_fd, *fd);
        *fd = -1;
        break;
    case ORDER_HOLD:
        *fd = -1;
        break;
    }
    return 0;
}

static void serve(const Options *options)
{
    Order order;
    int fd;

    while (channel_receive(CHANNEL, &order, sizeof(order), &fd, 0)) {
        uint64_t answer;

        lock(&card);
        answer = obey(options, &order, &fd);
        unlock(&card);
        replace_fd(&fd, -1);
        if (order.kind != ORDER_POST) {
            channel_send(CHANNEL, &answer, sizeof(answer), -1);
        }
    }
}

int engines_run(const Options *options)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_lost_memory },
              NULL);
    keys_within(options);
    confine_memory(options->memory_limit_mib * MIB);
    make_card(options);
    audit_open(options, card.vault);
    start_workers();
    confine_engine_calls();
    greet();
    serve(options);

    lock(&card);
    keyway_workers_stop(&card);
    unlock(&card);
    for (unsigned i = 0; i < card.worker_count; i++) {
        pthread_join(threads[i], NULL);
    }
    reporter_end();
    keyway_card_destroy(&card);
    return EXIT_SUCCESS;
}
