/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads: one for each engine, and one that delays completions. */
#include "qemu/osdep.h"

#include "model.h"

#define POLL_NS              (200 * SCALE_US)
#define HOLD_CHECK_NS        (2 * SCALE_US)
#define LOOKS_PER_CLOCK_READ 16
#define MAX_RSA_LAG_NS       (100 * SCALE_MS)

typedef struct KeywayWorker {
    KeywayPort port;
    KeywayEngines *engines; /* NULL for the thread that delays */
    KwEngine *engine;
    int64_t now;     /* the end of one command is the start of the next */
    int64_t rsa_lag; /* how far late wake-ups have put us behind rsa-rate */
} KeywayWorker;

typedef struct DelayedJob {
    KeywayJob job; /* with no queue, ends the thread */
    unsigned epoch;
    int64_t due;
} DelayedJob;

static void kick_locked(KeywayEngines *engines)
{
    engines->kicks++;
    if (engines->sleepers) {
        g_cond_signal(&engines->kicked);
    }
}

void keyway_kick(KeywayEngines *engines)
{
    g_mutex_lock(&engines->lock);
    kick_locked(engines);
    g_mutex_unlock(&engines->lock);
}

/* Brief, because a reset or a stop may be waiting at the gate. */
static bool look_for_work(KeywayEngines *engines)
{
    for (int i = 0; i < LOOKS_PER_CLOCK_READ; i++) {
        if (keyway_queues_have_work(engines)) {
            return true;
        }
        cpu_relax();
    }
    return false;
}

/* Called and returns with the class's lock, and inside the gate if it can. */
static void poll_until(KeywayWorker *worker, int64_t deadline)
{
    KeywayEngines *engines = worker->engines;
    bool done = false;

    engines->pollers++;
    g_mutex_unlock(&engines->lock);
    while (!done) {
        done = look_for_work(engines);
        worker->now = get_clock();
        if (!done) {
            keyway_port_leave(&worker->port);
            done = !keyway_port_enter(&worker->port) || worker->now >= deadline;
        }
    }
    g_mutex_lock(&engines->lock);
    engines->pollers--;
}

/* Called and returns with the class's lock. Leaves the gate. */
static void sleep_until_kicked(KeywayWorker *worker)
{
    KeywayEngines *engines = worker->engines;
    unsigned kicks = engines->kicks;

    keyway_port_leave(&worker->port);
    engines->sleepers++;
    while (engines->kicks == kicks &&
           !qatomic_read(&engines->card->unplugged)) {
        g_cond_wait(&engines->kicked, &engines->lock);
    }
    engines->sleepers--;
}

static KeywayTake take(KeywayWorker *worker, KeywayJob *job)
{
    return keyway_queues_take_interrupt(worker->engines, job, worker->now) ?:
               keyway_queues_take(worker->engines, job);
}

/* Finds work, at once or after polling; or sleeps and takes nothing. */
static KeywayTake find_job(KeywayWorker *worker, KeywayJob *job, bool may_poll)
{
    KeywayEngines *engines = worker->engines;
    int64_t deadline = worker->now + POLL_NS;
    KeywayTake taken;

    g_mutex_lock(&engines->lock);
    taken = take(worker, job);
    if (!taken) {
        worker->rsa_lag = 0;
    }
    while (!taken && may_poll && worker->now < deadline) {
        poll_until(worker, keyway_queues_hold_interrupts(engines) ?
                               worker->now + HOLD_CHECK_NS :
                               deadline);
        if (!worker->port.inside) {
            goto out;
        }
        taken = take(worker, job);
    }
    if (!taken) {
        taken = keyway_queues_take_interrupt(engines, job, INT64_MAX);
    }
    if (!taken) {
        keyway_queues_ask_for_doorbell(engines);
        taken = keyway_queues_take(engines, job);
    }
    if (!taken) {
        sleep_until_kicked(worker);
    }
out:
    /* No doorbell comes for the next command, so someone must look for it. */
    if (taken && engines->sleepers && !engines->pollers) {
        kick_locked(engines);
    }
    g_mutex_unlock(&engines->lock);
    return taken;
}

/*
 * Each private operation takes the card's next free period. An engine makes up
 * for waking late only until it next runs out of work, so idling earns nothing.
 */
static void keep_rsa_rate(KeywayWorker *worker, int64_t start)
{
    KeywayEngines *engines = worker->engines;
    int64_t end;

    g_mutex_lock(&engines->lock);
    end = MAX(engines->rsa_free_at, start - worker->rsa_lag) +
          NANOSECONDS_PER_SECOND / engines->card->rsa_rate;
    engines->rsa_free_at = end;
    g_mutex_unlock(&engines->lock);

    keyway_port_sleep_until(&worker->port, end);
    keyway_port_enter(&worker->port);
    worker->now = get_clock();
    worker->rsa_lag = CLAMP(worker->now - end, 0, MAX_RSA_LAG_NS);
}

static void complete(KeywayPort *port, const KeywayJob *job, int64_t now)
{
    if (keyway_queue_complete(job, now)) {
        keyway_port_interrupt(port, job->queue->vector);
    }
}

static void delay(KeywayWorker *worker, const KeywayJob *job)
{
    KeywayCard *card = worker->port.card;
    DelayedJob *delayed = g_new(DelayedJob, 1);

    delayed->job = *job;
    delayed->epoch = worker->port.epoch;
    delayed->due = worker->now + (int64_t)card->latency_us * SCALE_US;
    g_async_queue_push(card->delayed, delayed);
}

static void run_job(KeywayWorker *worker, KeywayJob *job)
{
    KeywayPort *port = &worker->port;
    KeywayCard *card = port->card;
    int64_t start = worker->now;

    /* A command cut short by a stop has written nothing, and starts over. */
    do {
        keyway_fault_execute(port, worker->engine, job);
    } while (!port->inside && keyway_port_enter(port));

    if (port->inside && job->outcome.died) {
        keyway_port_fail(port, KW_FATAL_INTERNAL, "injected death");
    }
    if (port->inside && card->rsa_rate && job->outcome.used_rsa_private_key) {
        keep_rsa_rate(worker, start);
    } else {
        worker->now = get_clock();
    }
    if (!port->inside) {
        return;
    }

    job->busy_ns = worker->now - start;
    if (card->latency_us) {
        delay(worker, job);
    } else {
        complete(port, job, worker->now);
    }
}

static void serve_queues(KeywayWorker *worker)
{
    KeywayPort *port = &worker->port;
    KeywayCard *card = port->card;
    KeywayTake taken = KEYWAY_TAKE_NOTHING;
    KeywayJob job;

    for (;;) {
        /* In this order: unplugging sets its flag and then ends the epoch. */
        port->epoch = qatomic_load_acquire(&card->epoch);
        if (qatomic_read(&card->unplugged)) {
            return;
        }
        if (!keyway_port_enter(port)) {
            continue;
        }
        if (!taken) {
            worker->now = get_clock();
        }
        /* One that was woken polls too if it has others to stand in for. */
        taken = find_job(worker, &job, taken || card->engine_count > 1);
        if (taken == KEYWAY_TAKE_COMMAND) {
            run_job(worker, &job);
        } else if (taken == KEYWAY_TAKE_INTERRUPT) {
            keyway_port_interrupt(port, job.queue->vector);
            worker->now = get_clock();
        } else if (taken == KEYWAY_TAKE_OVERRUN) {
            keyway_port_fail(port, KW_FATAL_QUEUE_OVERRUN,
                             "command_tail ran more than a ring ahead");
        }
        keyway_port_leave(port);
    }
}

static void serve_delayed_jobs(KeywayPort *port)
{
    for (;;) {
        g_autofree DelayedJob *delayed = g_async_queue_pop(port->card->delayed);

        if (!delayed->job.queue) {
            return;
        }
        port->epoch = delayed->epoch;
        keyway_port_sleep_until(port, delayed->due);
        if (keyway_port_enter(port)) {
            complete(port, &delayed->job, 0);
            keyway_port_leave(port);
        }
    }
}

static void release_card(void *card)
{
    object_unref(card);
}

/*
 * Unplugging holds the big lock, which a thread may be waiting for, so it
 * cannot join the threads. Instead each keeps the card alive until it ends.
 */
static void *worker_thread(void *opaque)
{
    KeywayWorker *worker = opaque;

    rcu_register_thread();
    if (worker->engines) {
        serve_queues(worker);
    } else {
        serve_delayed_jobs(&worker->port);
    }
    rcu_unregister_thread();
    aio_bh_schedule_oneshot(qemu_get_aio_context(), release_card,
                            worker->port.card);
    return NULL;
}

static void free_worker(void *opaque)
{
    KeywayWorker *worker = opaque;

    kw_engine_free(worker->engine);
    g_mutex_clear(&worker->port.gate);
    g_free(worker);
}

static KeywayWorker *add_worker(KeywayCard *card, KeywayEngines *engines)
{
    KeywayWorker *worker = g_new0(KeywayWorker, 1);

    keyway_port_init(&worker->port, card);
    worker->engines = engines;
    g_ptr_array_add(card->workers, worker);
    return worker;
}

static bool create_engines(KeywayCard *card, enum kw_class class_id)
{
    KeywayEngines *engines = &card->engines[class_id];

    engines->cache = kw_cache_new();
    for (unsigned i = 0; engines->cache && i < card->engine_count; i++) {
        KeywayWorker *worker = add_worker(card, engines);

        worker->engine = kw_engine_new(class_id, card->caps, engines->cache,
                                       card->vault, &worker->port.memory);
        if (!worker->engine) {
            return false;
        }
    }
    return engines->cache;
}

bool keyway_workers_create(KeywayCard *card, Error **errp)
{
    card->caps &= kw_engine_available_caps();
    card->workers = g_ptr_array_new_with_free_func(free_worker);
    if (card->latency_us) {
        card->delayed = g_async_queue_new_full(g_free);
        add_worker(card, NULL);
    }
    if (!create_engines(card, KW_CLASS_BULK) ||
        !create_engines(card, KW_CLASS_PUBKEY)) {
        error_setg(errp, "cannot create the engines: out of memory, or "
                         "libcrypto lacks an algorithm");
        return false;
    }
    return true;
}

void keyway_workers_start(KeywayCard *card)
{
    static const char *const names[] = { "keyway-bulk", "keyway-pubkey" };

    for (unsigned i = 0; i < card->workers->len; i++) {
        KeywayWorker *worker = g_ptr_array_index(card->workers, i);
        QemuThread thread;

        object_ref(card);
        qemu_thread_create(&thread,
                           worker->engines ? names[worker->engines->class_id] :
                                             "keyway-delay",
                           worker_thread, worker, QEMU_THREAD_DETACHED);
    }
}

void keyway_workers_stop(KeywayCard *card)
{
    qatomic_set(&card->unplugged, true);
    keyway_halt(card);
    for (int i = 0; i < KW_CLASSES; i++) {
        g_mutex_lock(&card->engines[i].lock);
        g_cond_broadcast(&card->engines[i].kicked);
        g_mutex_unlock(&card->engines[i].lock);
    }
    if (card->delayed) {
        g_async_queue_push(card->delayed, g_new0(DelayedJob, 1));
    }
}

void keyway_workers_free(KeywayCard *card)
{
    g_clear_pointer(&card->workers, g_ptr_array_unref);
    g_clear_pointer(&card->delayed, g_async_queue_unref);
    for (int i = 0; i < KW_CLASSES; i++) {
        kw_cache_free(card->engines[i].cache);
    }
}
