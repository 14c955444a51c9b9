/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Queue pairs: the rings and their signals. */
#ifndef KEYWAY_CORE_QUEUE_H
#define KEYWAY_CORE_QUEUE_H

#include "model.h"

typedef enum KeywayTake {
    KEYWAY_TAKE_NOTHING,
    KEYWAY_TAKE_COMMAND,
    KEYWAY_TAKE_OVERRUN,
    KEYWAY_TAKE_INTERRUPT, /* one that was held, for the job's queue */
} KeywayTake;

/* Under the big lock. If enabling fails, it gives the cause and why. */
enum kw_fatal_cause keyway_queue_enable(KeywayCard *card, KeywayQueue *queue,
                                        const char **why);
void keyway_queues_detach(KeywayCard *card);
void keyway_queue_unmap(KeywayCard *card, KeywayQueue *queue);

/* Has one engine look at the queues again. */
void keyway_kick(KeywayEngines *engines);
void keyway_kick_locked(KeywayEngines *engines);

/* Inside a gate; the first also under the big lock. */
uint64_t keyway_queues_in_flight(KeywayCard *card);
bool keyway_queues_have_work(KeywayEngines *engines);
KeywayTake keyway_queues_take(KeywayEngines *engines, KeywayJob *job);
void keyway_queues_ask_for_doorbell(KeywayEngines *engines);
KeywayTake keyway_queues_take_interrupt(KeywayEngines *engines, KeywayJob *job,
                                        int64_t now);
bool keyway_queues_hold_interrupts(const KeywayEngines *engines);
bool keyway_queue_complete(const KeywayJob *job, int64_t now);

#endif
