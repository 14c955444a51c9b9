/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread for the periodic reports. */
#include <err.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "audit.h"
#include "metrics.h"
#include "reporter.h"

static const Options *settings;
static pthread_t thread;
static sem_t ended;
static bool begun;

static void *report(void *card)
{
    struct timespec next;
    bool last;

    audit_start();
    metrics_write(settings, card);
    do {
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_sec += settings->report_seconds;
        last = !sem_clockwait(&ended, CLOCK_MONOTONIC, &next);
        audit_report();
        metrics_write(settings, card);
    } while (!last);
    return NULL;
}

void reporter_begin(const Options *options, KeywayCard *card)
{
    settings = options;
    sem_init(&ended, false, 0);
    begun = !pthread_create(&thread, NULL, report, card);
    if (!begun) {
        errx(EXIT_FAILURE, "cannot start a thread");
    }
}

void reporter_end(void)
{
    if (begun) {
        sem_post(&ended);
        pthread_join(thread, NULL);
    }
}
