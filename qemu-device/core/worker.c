/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads: one for each engine, and one that delays completions. */
#include <stdlib.h>
#include <sys/param.h>

#include "control.h"
#include "port.h"
#include "queue.h"
#include "strike.h"
#include "worker.h"

#define POLL_NS              (200 * KEYWAY_US)
#define HOLD_CHECK_NS        (2 * KEYWAY_US)
#define LOOKS_PER_CLOCK_READ 16
#define MAX_RSA_LAG_NS       (100 * KEYWAY_MS)

typedef struct KeywayDelayedJob {
    KeywayJob job;
    unsigned epoch;
    int64_t due;
    struct KeywayDelayedJob *next;
} KeywayDelayedJob;

static void read_clock(KeywayWorker *worker)
{
    worker->now = worker->port.card->host->now_ns();
}

/* Tells the CPU that this is a polling loop. */
static void relax(void)
{
#if __has_builtin(__builtin_ia32_pause)
    __builtin_ia32_pause();
#endif
}

/* Brief, because a reset or a stop may be waiting at the gate. */
static bool look_for_work(KeywayEngines *engines)
{
    for (int i = 0; i < LOOKS_PER_CLOCK_READ; i++) {
        if (keyway_queues_have_work(engines)) {
            return true;
        }
        relax();
    }
    return false;
}

/* Called and returns with the class's lock, and inside the gate if it can. */
static void poll_until(KeywayWorker *worker, int64_t deadline)
{
    KeywayEngines *engines = worker->engines;
    bool done = false;

    engines->pollers++;
    pthread_mutex_unlock(&engines->lock);
    while (!done) {
        done = look_for_work(engines);
        read_clock(worker);
        if (!done) {
            keyway_port_leave(&worker->port);
            done = !keyway_port_enter(&worker->port) || worker->now >= deadline;
        }
    }
    pthread_mutex_lock(&engines->lock);
    engines->pollers--;
}

/* Called and returns with the class's lock. Leaves the gate. */
static void sleep_until_kicked(KeywayWorker *worker)
{
    KeywayEngines *engines = worker->engines;
    unsigned kicks = engines->kicks;

    keyway_port_leave(&worker->port);
    engines->sleepers++;
    while (engines->kicks == kicks && !engines->card->unplugged) {
        pthread_cond_wait(&engines->kicked, &engines->lock);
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

    pthread_mutex_lock(&engines->lock);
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
        keyway_kick_locked(engines);
    }
    pthread_mutex_unlock(&engines->lock);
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

    pthread_mutex_lock(&engines->lock);
    end = MAX(engines->rsa_free_at, start - worker->rsa_lag) +
          KEYWAY_SECOND / engines->card->settings.rsa_rate;
    engines->rsa_free_at = end;
    pthread_mutex_unlock(&engines->lock);

    keyway_port_sleep_until(&worker->port, end);
    keyway_port_enter(&worker->port);
    read_clock(worker);
    worker->rsa_lag = MIN(MAX(worker->now - end, 0), MAX_RSA_LAG_NS);
}

static void complete(KeywayPort *port, const KeywayJob *job, int64_t now)
{
    if (keyway_queue_complete(job, now)) {
        keyway_port_interrupt(port, job->queue->vector);
    }
}

/* Fails if memory runs out, and then the job just completes early. */
static bool delay(KeywayWorker *worker, const KeywayJob *job)
{
    KeywayDelayedJob *delayed = malloc(sizeof(*delayed));
    KeywayCard *card = worker->port.card;
    KeywayDelays *delays = &card->delays;

    if (!delayed) {
        return false;
    }
    *delayed = (KeywayDelayedJob){
        .job = *job,
        .epoch = worker->port.epoch,
        .due = worker->now + card->settings.latency_us * KEYWAY_US,
    };
    pthread_mutex_lock(&delays->lock);
    *(delays->first ? &delays->last->next : &delays->first) = delayed;
    delays->last = delayed;
    pthread_cond_signal(&delays->added);
    pthread_mutex_unlock(&delays->lock);
    return true;
}

/* Waits for a job. NULL once the card is unplugged and none is left. */
static KeywayDelayedJob *next_delayed_job(KeywayCard *card)
{
    KeywayDelays *delays = &card->delays;
    KeywayDelayedJob *delayed;

    pthread_mutex_lock(&delays->lock);
    while (!delays->first && !delays->ended) {
        pthread_cond_wait(&delays->added, &delays->lock);
    }
    delayed = delays->first;
    if (delayed) {
        delays->first = delayed->next;
    }
    pthread_mutex_unlock(&delays->lock);
    return delayed;
}

static void execute(KeywayWorker *worker, KeywayJob *job)
{
    KeywayCard *card = worker->port.card;

    job->fault = card->armed_fault ? keyway_strike_claim(card, &job->command) :
                                     KEYWAY_FAULT_NONE;
    if (job->fault) {
        keyway_strike_command(worker, job);
    } else {
        kw_engine_execute(worker->engine, &job->command, KW_DEATH_NONE,
                          &job->outcome);
    }
}

static void run_job(KeywayWorker *worker, KeywayJob *job)
{
    KeywayPort *port = &worker->port;
    KeywayCard *card = port->card;
    int64_t start = worker->now;

    if (start < worker->engines->resume_at) {
        keyway_port_sleep_until(port, worker->engines->resume_at);
        if (!keyway_port_enter(port)) {
            return;
        }
        read_clock(worker);
        start = worker->now;
    }
    /* A command cut short by a stop has written nothing, and starts over. */
    do {
        execute(worker, job);
    } while (!port->inside && keyway_port_enter(port));

    if (port->inside && job->outcome.died) {
        keyway_port_fail(port, KW_FATAL_INTERNAL, "injected death");
    }
    if (port->inside && card->settings.rsa_rate &&
        job->outcome.used_rsa_private_key) {
        keep_rsa_rate(worker, start);
    } else {
        read_clock(worker);
    }
    if (!port->inside) {
        return;
    }

    job->busy_ns = worker->now - start;
    if (!card->settings.latency_us || !delay(worker, job)) {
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
        port->epoch = card->epoch;
        if (card->unplugged) {
            return;
        }
        if (!keyway_port_enter(port)) {
            continue;
        }
        if (!taken) {
            read_clock(worker);
        }
        /* One that was woken polls too if it has others to stand in for. */
        taken = find_job(worker, &job,
                         taken || card->settings.engine_count > 1);
        if (taken == KEYWAY_TAKE_COMMAND) {
            run_job(worker, &job);
        } else if (taken == KEYWAY_TAKE_INTERRUPT) {
            keyway_port_interrupt(port, job.queue->vector);
            read_clock(worker);
        } else if (taken == KEYWAY_TAKE_OVERRUN) {
            keyway_port_fail(port, KW_FATAL_QUEUE_OVERRUN,
                             "command_tail ran more than a ring ahead");
        }
        keyway_port_leave(port);
    }
}

static void serve_delayed_jobs(KeywayPort *port)
{
    KeywayDelayedJob *delayed;

    while ((delayed = next_delayed_job(port->card))) {
        port->epoch = delayed->epoch;
        keyway_port_sleep_until(port, delayed->due);
        if (keyway_port_enter(port)) {
            complete(port, &delayed->job, 0);
            keyway_port_leave(port);
        }
        free(delayed);
    }
}

void keyway_worker_run(KeywayWorker *worker)
{
    if (worker->engines) {
        serve_queues(worker);
    } else {
        serve_delayed_jobs(&worker->port);
    }
}

void keyway_workers_stop(KeywayCard *card)
{
    card->unplugged = true;
    keyway_halt(card);
    for (int i = 0; i < KW_CLASSES; i++) {
        pthread_mutex_lock(&card->engines[i].lock);
        pthread_cond_broadcast(&card->engines[i].kicked);
        pthread_mutex_unlock(&card->engines[i].lock);
    }
    /* After the halt, so that no engine can still add a job. */
    pthread_mutex_lock(&card->delays.lock);
    card->delays.ended = true;
    pthread_cond_signal(&card->delays.added);
    pthread_mutex_unlock(&card->delays.lock);
}
