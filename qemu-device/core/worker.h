/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card's threads, which the front end starts. */
#ifndef KEYWAY_CORE_WORKER_H
#define KEYWAY_CORE_WORKER_H

#include "model.h"

/* Each of the card's workers needs a thread that calls this, with no lock. */
void keyway_worker_run(KeywayWorker *worker);

/*
 * Stops DMA for good, and makes keyway_worker_run() return. A worker may yet
 * need the big lock for that, so do not wait for it while holding the lock.
 */
void keyway_workers_stop(KeywayCard *card);

#endif
