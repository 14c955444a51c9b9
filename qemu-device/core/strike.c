/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The injected faults that wait for a command or an interrupt to strike. */
#include <string.h>

#include "queue.h"
#include "strike.h"

#define IMPOSSIBLE_ID UINT32_MAX

const char *const keyway_fault_names[KEYWAY_FAULT__MAX] = {
    [KEYWAY_FAULT_NONE] = "none",
    [KEYWAY_FAULT_STALL] = "stall",
    [KEYWAY_FAULT_STALL_BULK] = "stall-bulk",
    [KEYWAY_FAULT_STALL_PUBKEY] = "stall-pubkey",
    [KEYWAY_FAULT_FATAL] = "fatal",
    [KEYWAY_FAULT_VANISH] = "vanish",
    [KEYWAY_FAULT_LOSE_INTERRUPTS] = "lose-interrupts",
    [KEYWAY_FAULT_LOSE_COMPLETION] = "lose-completion",
    [KEYWAY_FAULT_BAD_COMPLETION] = "bad-completion",
    [KEYWAY_FAULT_DUPLICATE_COMPLETION] = "duplicate-completion",
    [KEYWAY_FAULT_BAD_LENGTH] = "bad-length",
    [KEYWAY_FAULT_INTERNAL_ERROR] = "internal-error",
    [KEYWAY_FAULT_DIE_MID_WRITE] = "die-mid-write",
    [KEYWAY_FAULT_DIE_MID_BACKUP] = "die-mid-backup",
    [KEYWAY_FAULT_OVERWRITE_LIST] = "overwrite-list",
};

bool keyway_strike_waits(KeywayFault fault)
{
    switch (fault) {
    case KEYWAY_FAULT_NONE:
    case KEYWAY_FAULT_STALL:
    case KEYWAY_FAULT_STALL_BULK:
    case KEYWAY_FAULT_STALL_PUBKEY:
    case KEYWAY_FAULT_FATAL:
    case KEYWAY_FAULT_VANISH:
        return false;
    default:
        return true;
    }
}

void keyway_strike_count(KeywayCard *card, KeywayFault fault, unsigned unseen)
{
    uint64_t in_flight = keyway_queues_in_flight(card) + unseen;

    keyway_trace(card, KEYWAY_EVENT_FAULT, { in_flight },
                 keyway_fault_names[fault]);
    card->faults_in_flight += in_flight;
    card->faults_hit += in_flight > 0;
    card->faults_fired++;
}

static bool claim(KeywayCard *card, KeywayFault fault)
{
    return atomic_compare_exchange_strong(&card->armed_fault, &fault,
                                          KEYWAY_FAULT_NONE);
}

void keyway_strike_interrupt(KeywayCard *card, unsigned vector)
{
    if (claim(card, KEYWAY_FAULT_LOSE_INTERRUPTS)) {
        keyway_strike_count(card, KEYWAY_FAULT_LOSE_INTERRUPTS,
                            vector != KW_VECTOR_EVENT);
    }
}

static KwDeath death_of(KeywayFault fault)
{
    switch (fault) {
    case KEYWAY_FAULT_DIE_MID_WRITE:
        return KW_DEATH_MID_WRITE;
    case KEYWAY_FAULT_DIE_MID_BACKUP:
        return KW_DEATH_MID_BACKUP;
    default:
        return KW_DEATH_NONE;
    }
}

KeywayFault keyway_strike_claim(KeywayCard *card,
                                const struct kw_command *command)
{
    KeywayFault fault = card->armed_fault;

    if (fault == KEYWAY_FAULT_LOSE_INTERRUPTS ||
        command->opcode == KW_OP_FORGET ||
        (death_of(fault) && !command->backup_addr) ||
        (fault == KEYWAY_FAULT_OVERWRITE_LIST && !command->dst.segments) ||
        !claim(card, fault)) {
        return KEYWAY_FAULT_NONE;
    }
    return fault;
}

static void zero_first_segment(KwMemory *memory, const struct kw_buffer *list)
{
    size_t length = sizeof(struct kw_segment);
    void *segment = memory->map(memory, le64toh(list->addr), &length, true);

    if (segment) {
        memset(segment, 0, length);
        memory->written(memory, segment, length);
    }
}

void keyway_strike_command(KeywayWorker *worker, KeywayJob *job)
{
    struct kw_completion *completion = &job->outcome.completion;
    KeywayPort *port = &worker->port;
    KeywayCard *card = port->card;
    KeywayFault fault = job->fault;

    if (fault == KEYWAY_FAULT_INTERNAL_ERROR) {
        job->outcome = (KwOutcome){
            .completion.id = job->command.id,
            .completion.status = htole16(KW_STATUS_INTERNAL),
        };
    } else {
        kw_engine_execute(worker->engine, &job->command, death_of(fault),
                          &job->outcome);
    }

    if (!port->inside || (death_of(fault) && !job->outcome.died)) {
        /* It never got that far. Wait for another, unless told otherwise. */
        pthread_mutex_lock(&card->change_lock);
        if (card->fault == fault) {
            card->armed_fault = fault;
        }
        pthread_mutex_unlock(&card->change_lock);
        return;
    }
    keyway_strike_count(card, fault, 0);
    if (fault == KEYWAY_FAULT_BAD_COMPLETION) {
        completion->id = IMPOSSIBLE_ID;
    } else if (fault == KEYWAY_FAULT_BAD_LENGTH) {
        completion->length = htole32(le32toh(job->command.dst.length) + 1);
    } else if (fault == KEYWAY_FAULT_OVERWRITE_LIST) {
        zero_first_segment(&port->memory, &job->command.dst);
    }
}
