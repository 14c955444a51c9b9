/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counts behind the audit log and the metrics. They are in memory that the
 * link keeps, so they outlast an engines' process. Only one uses it at a time.
 */
#ifndef KEYWAYD_LEDGER_H
#define KEYWAYD_LEDGER_H

#include "../../engine/warden.h"

#define LEDGER_KEYS 1024

/* Each kind of line has its own allowance, so a flood of one hides no other. */
typedef enum Event {
    EVENT_GENERATE,
    EVENT_IMPORT,
    EVENT_RESEAL,
    EVENT_REFUSAL,
    EVENT_USES,
    EVENTS
} Event;

typedef struct Count {
    uint64_t total, reported;
} Count;

/* One key under one master key. */
typedef struct KeyAccount {
    uint8_t fingerprint[SHA256_DIGEST_LENGTH];
    uint64_t master;
    int64_t touched_ms; /* 0 if the place is free */
    Count uses, refusals;
} KeyAccount;

typedef struct Ledger {
    uint64_t layout; /* an upgrade that changes it starts the counts afresh */
    uint64_t starts;
    struct {
        uint64_t total;
        Count suppressed;
        int64_t paid_until_ms;
    } events[EVENTS];
    Count unlisted_uses; /* by keys that found no place */
    size_t next_to_report;
    KeyAccount keys[LEDGER_KEYS];
} Ledger;

extern const char *const event_names[EVENTS];

void ledger_open(int fd);
Ledger *ledger_lock(void);
void ledger_unlock(void);

/* Under the lock. NULL if every place for the key has counts to report. */
KeyAccount *ledger_account(const KwKeyFacts *facts);
/* Under the lock. Whether one more line of this kind may be written. */
bool ledger_take_allowance(Event event);

static inline uint64_t unreported(Count count)
{
    return count.total - count.reported;
}

#endif
