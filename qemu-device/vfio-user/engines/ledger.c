/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts behind the audit log and the metrics. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "../base/clock.h"
#include "ledger.h"

#define LAYOUT         (UINT64_C(1) << 32 | sizeof(Ledger))
#define PLACES_PER_KEY 16
#define MS_PER_LINE    1000

const char *const event_names[EVENTS] = {
    [EVENT_GENERATE] = "generate", [EVENT_IMPORT] = "import",
    [EVENT_RESEAL] = "reseal",     [EVENT_REFUSAL] = "refusal",
    [EVENT_USES] = "uses",
};

/* The most lines that a quiet card saves up. */
static const int64_t bursts[EVENTS] = {
    [EVENT_GENERATE] = 500, [EVENT_IMPORT] = 500,       [EVENT_RESEAL] = 500,
    [EVENT_REFUSAL] = 100,  [EVENT_USES] = LEDGER_KEYS,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Ledger *ledger;

void ledger_open(int fd)
{
    ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                  0);
    if (ledger == MAP_FAILED) {
        err(EXIT_FAILURE, "cannot map the ledger");
    }
    if (ledger->layout != LAYOUT) {
        memset(ledger, 0, sizeof(*ledger));
        for (Event event = 0; event < EVENTS; event++) {
            ledger->events[event].paid_until_ms = INT64_MIN;
        }
        ledger->layout = LAYOUT;
    }
    ledger->starts++;
}

Ledger *ledger_lock(void)
{
    pthread_mutex_lock(&lock);
    return ledger;
}

void ledger_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

KeyAccount *ledger_account(const KwKeyFacts *facts)
{
    size_t first = facts->fingerprint[0] << 8 | facts->fingerprint[1];
    KeyAccount *oldest = NULL;

    for (size_t i = first; i < first + PLACES_PER_KEY; i++) {
        KeyAccount *account = &ledger->keys[i % LEDGER_KEYS];

        if (account->touched_ms && account->master == facts->terms.master &&
            !memcmp(account->fingerprint, facts->fingerprint,
                    sizeof(account->fingerprint))) {
            account->touched_ms = clock_ms();
            return account;
        }
        if (!unreported(account->uses) && !unreported(account->refusals) &&
            (!oldest || account->touched_ms < oldest->touched_ms)) {
            oldest = account;
        }
    }
    if (oldest) {
        *oldest = (KeyAccount){ .master = facts->terms.master };
        memcpy(oldest->fingerprint, facts->fingerprint,
               sizeof(oldest->fingerprint));
        oldest->touched_ms = clock_ms();
    }
    return oldest;
}

bool ledger_take_allowance(Event event)
{
    int64_t *paid_until = &ledger->events[event].paid_until_ms;
    int64_t now = clock_ms();

    *paid_until = MAX(*paid_until, now - bursts[event] * MS_PER_LINE);
    if (*paid_until + MS_PER_LINE > now) {
        return false;
    }
    *paid_until += MS_PER_LINE;
    return true;
}
