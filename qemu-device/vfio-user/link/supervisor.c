/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the engines running, and stands in for them while there are none. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "../base/clock.h"
#include "child.h"
#include "closer.h"
#include "regions.h"
#include "supervisor.h"

#define START_MS       10000 /* for new engines to greet us */
#define HOLD_GUEST_MS  500   /* of that, before a register stops waiting */
#define GRACE_MS       200
#define AFTER_CRASH_MS 100
#define RETRY_MS       1000
#define LEDGER_BYTES   (1 << 20)

static Child serving, coming;
static Greeting card;      /* as the guest knows it */
static int64_t next_spawn; /* when, if there are no engines at all */
static int news, ledger, lifeline;
static bool connected, reloading;
static char *verdict_path;

/* What new engines must be told. */
static enum kw_fatal_cause unreported_cause;
static bool bus_master;
static int interrupt = -1;

static void spawn(void)
{
    char kept[48] = "";

    /* Settings that a reload would refuse must not come in after a crash. */
    if (connected && !serving.pid) {
        snprintf(kept, sizeof(kept), "%u %u %u", card.queue_pairs,
                 card.queue_depth, card.caps);
    }
    if (setenv(CHANNEL_VARIABLE, kept, true) || !child_spawn(&coming)) {
        next_spawn = clock_ms() + RETRY_MS;
    }
}

static void lose_engines(void)
{
    unreported_cause = child_end(&serving, 0);
    warnx("the engines have ended or stalled; starting new ones");
    next_spawn = serving.started_ms;
    if (unreported_cause != KW_FATAL_RESTARTED) {
        next_spawn += AFTER_CRASH_MS;
    } else if (!coming.pid) {
        spawn();
    }
}

static bool ask(Order order, int fd, uint64_t *answer)
{
    if (serving.pid && !child_order(&serving, &order, fd, answer)) {
        lose_engines();
    }
    return serving.pid;
}

static bool tell(Order order, int fd)
{
    uint64_t done;

    return ask(order, fd, &done);
}

static bool tell_map(const Order *map, int fd)
{
    return tell(*map, fd);
}

static bool tell_interrupt(void)
{
    return tell((Order){ .kind = ORDER_INTERRUPT }, interrupt);
}

static bool tell_bus_master(void)
{
    return tell((Order){ ORDER_BUS_MASTER, .value = bus_master }, -1);
}

static bool suits_guest(const Greeting *next)
{
    if (card.master && next->master != card.master &&
        next->previous_master != card.master) {
        warnx("keys under master key %016" PRIx64
              " would stop working: make it the previous-master-key",
              card.master);
        return false;
    }
    if (connected &&
        (next->queue_pairs != card.queue_pairs ||
         next->queue_depth != card.queue_depth || card.caps & ~next->caps)) {
        warnx("a guest's card cannot change its queues or lose caps");
        return false;
    }
    return true;
}

static void hand_over(const Greeting *greeting)
{
    const Order hold = { .kind = ORDER_HOLD };

    if (serving.pid) {
        child_end(&serving, GRACE_MS);
        unreported_cause = KW_FATAL_RESTARTED;
        warnx("reloaded");
    }
    card = *greeting;
    serving = coming;
    coming.pid = 0;
    if (tell(hold, lifeline) && regions_visit(tell_map) && tell_interrupt() &&
        tell_bus_master()) {
        tell((Order){ ORDER_START, .value = unreported_cause }, ledger);
    }
}

/* For whoever asked for the reload, and has made the file to hear of it. */
static void give_verdict(const char *verdict)
{
    int fd = reloading ? open(verdict_path, O_WRONLY | O_TRUNC | O_NONBLOCK |
                                                O_NOFOLLOW | O_CLOEXEC) :
                         -1;

    if (fd >= 0 && write(fd, verdict, strlen(verdict)) < 0) {
        warn("%s", verdict_path);
    }
    replace_fd(&fd, -1);
    reloading = false;
}

/* The new engines have spoken, ended or stalled. */
static void settle_coming(void)
{
    Greeting greeting;

    if (!child_receive(&coming, &greeting, sizeof(greeting), 0)) {
        if (child_end(&coming, 0) == KW_FATAL_RESTARTED && card.version) {
            spawn();
            return;
        }
    } else if (greeting.version != CHANNEL_VERSION) {
        warnx("the installed keywayd differs too much: restart the daemon");
        child_end(&coming, GRACE_MS);
    } else if (serving.pid && !suits_guest(&greeting)) {
        child_end(&coming, GRACE_MS);
    } else {
        hand_over(&greeting);
        give_verdict("reloaded\n");
        return;
    }
    give_verdict("refused\n");
    if (serving.pid) {
        warnx("not reloaded: the old settings and keys stay in force");
    }
    next_spawn = clock_ms() + RETRY_MS;
}

static int time_until(int64_t deadline)
{
    int64_t left = deadline - clock_ms();

    return (int)MAX(left, 0);
}

/* Engines start in milliseconds, so most often the guest need not miss them. */
static void await_engines(int limit_ms)
{
    struct pollfd greeting = { coming.channel, POLLIN, 0 };

    if (!serving.pid && coming.pid &&
        poll(&greeting, 1, time_until(coming.started_ms + limit_ms)) > 0) {
        settle_coming();
    }
}

bool supervisor_start(const char *socket_path, char **argv)
{
    if (asprintf(&verdict_path, "%s.reload", socket_path) < 0) {
        err(EXIT_FAILURE, "%s", socket_path);
    }
    news = child_setup(argv);
    lifeline = closer_start();
    ledger = memfd_create("keywayd-ledger", MFD_CLOEXEC);
    if (ledger < 0 || ftruncate(ledger, LEDGER_BYTES)) {
        err(EXIT_FAILURE, "cannot make the ledger");
    }
    spawn();
    await_engines(START_MS);
    if (coming.pid) {
        warnx("the engines did not start in %d seconds", START_MS / 1000);
        supervisor_stop();
    }
    return serving.pid;
}

void supervisor_stop(void)
{
    if (coming.pid) {
        child_end(&coming, 0);
    }
    if (serving.pid) {
        child_end(&serving, RETRY_MS);
    }
}

void supervisor_reload(void)
{
    /* These may have read the files before they were changed. */
    if (coming.pid) {
        child_end(&coming, 0);
    }
    reloading = true;
    spawn();
}

int supervisor_prepare_poll(struct pollfd polls[SUPERVISOR_POLLS])
{
    polls[0] = (struct pollfd){ serving.pid ? serving.channel : -1, POLLIN, 0 };
    polls[1] = (struct pollfd){ coming.pid ? coming.channel : -1, POLLIN, 0 };
    polls[2] = (struct pollfd){ news, POLLIN, 0 };
    if (coming.pid) {
        return time_until(coming.started_ms + START_MS);
    }
    return serving.pid ? -1 : time_until(next_spawn);
}

void supervisor_after_poll(const struct pollfd polls[SUPERVISOR_POLLS])
{
    if (polls[2].revents) {
        child_clear_news();
    }
    if (coming.pid && (polls[1].revents || child_is_stopped(&coming) ||
                       !time_until(coming.started_ms + START_MS))) {
        settle_coming();
    } else if (serving.pid && polls[0].revents) {
        lose_engines();
    }
    if (serving.pid && polls[2].revents && child_is_stopped(&serving)) {
        lose_engines();
    }
    if (!serving.pid && !coming.pid && !time_until(next_spawn)) {
        spawn();
    }
}

uint64_t supervisor_read(uint64_t offset, unsigned size)
{
    Order order = { ORDER_READ, .addr = offset, .size = size };
    uint64_t value;

    await_engines(HOLD_GUEST_MS);
    if (ask(order, -1, &value)) {
        return value;
    }
    if (offset == KW_REG_STATE) {
        return unreported_cause ? KW_STATE_FATAL : KW_STATE_RESETTING;
    }
    return offset == KW_REG_FATAL_CAUSE ? unreported_cause : UINT64_MAX;
}

void supervisor_write(uint64_t offset, unsigned size, uint64_t value)
{
    Order order = { ORDER_POST, .addr = offset, .size = size, .value = value };

    if (offset != KW_REG_CONTROL) {
        ask(order, -1, NULL);
        return;
    }
    order.kind = ORDER_WRITE;
    if (!tell(order, -1) && value == KW_CONTROL_RESET) {
        unreported_cause = KW_FATAL_NONE;
    }
}

void supervisor_reset(void)
{
    tell((Order){ .kind = ORDER_RESET }, -1);
    unreported_cause = KW_FATAL_NONE;
}

void supervisor_set_bus_master(bool on)
{
    if (bus_master != on) {
        bus_master = on;
        tell_bus_master();
    }
}

void supervisor_map(const Order *map, int fd)
{
    if (regions_add(map, fd)) {
        tell_map(map, fd);
    }
}

void supervisor_unmap(uint64_t addr, uint64_t size)
{
    if (regions_remove(addr, size)) {
        tell((Order){ ORDER_UNMAP, .addr = addr, .size = size }, -1);
    }
}

void supervisor_set_interrupt(int fd)
{
    replace_fd(&interrupt, fd);
    tell_interrupt();
}

void supervisor_set_connection(int fd)
{
    connected = fd >= 0;
    closer_hold(lifeline, fd);
}
