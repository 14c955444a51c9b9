/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing a fault to inject, and the faults that take effect at once. */
#include "control.h"
#include "fault.h"
#include "queue.h"
#include "strike.h"

static bool stalls(KeywayFault fault, enum kw_class class_id)
{
    return fault == KEYWAY_FAULT_STALL ||
           fault == (class_id == KW_CLASS_BULK ? KEYWAY_FAULT_STALL_BULK :
                                                 KEYWAY_FAULT_STALL_PUBKEY);
}

void keyway_fault_choose(KeywayCard *card, KeywayFault fault)
{
    card->stalled_heartbeat = keyway_heartbeat(card);
    pthread_mutex_lock(&card->change_lock);
    card->fault = fault;
    card->armed_fault = keyway_strike_waits(fault) ? fault : KEYWAY_FAULT_NONE;
    pthread_mutex_unlock(&card->change_lock);
    for (int i = 0; i < KW_CLASSES; i++) {
        card->engines[i].stalled = stalls(fault, i);
    }
}

void keyway_fault_inject(KeywayCard *card, KeywayFault fault)
{
    if (card->vanished && fault == KEYWAY_FAULT_VANISH) {
        return;
    }
    card->vanished = fault == KEYWAY_FAULT_VANISH;
    keyway_fault_choose(card, fault);
    if (fault != KEYWAY_FAULT_NONE && !keyway_strike_waits(fault)) {
        keyway_strike_count(card, fault, 0);
    }
    if (fault == KEYWAY_FAULT_FATAL) {
        keyway_fail(card, KW_FATAL_INTERNAL, "injected fault");
    } else if (card->vanished) {
        keyway_wipe(card);
    }
    /* A stall may have ended. */
    for (int i = 0; i < KW_CLASSES; i++) {
        keyway_kick(&card->engines[i]);
    }
}
