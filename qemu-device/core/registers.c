/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BAR 0. */
#include <inttypes.h>
#include <stdio.h>

#include "card.h"
#include "control.h"
#include "queue.h"
#include "registers.h"

#define QUEUE_STRIDE (KW_REG_QUEUE(1) - KW_REG_QUEUE(0))

static KeywayQueue *queue_at(KeywayCard *card, uint64_t offset)
{
    if (offset < KW_REG_QUEUE(0) ||
        offset >= KW_REG_QUEUE(card->settings.queue_pairs)) {
        return NULL;
    }
    return &card->queues[(offset - KW_REG_QUEUE(0)) / QUEUE_STRIDE];
}

static bool read_queue(const KeywayQueue *queue, uint64_t offset,
                       uint32_t *value)
{
    if (offset < KW_QREG_ENABLE) {
        *value = queue->registers[offset / sizeof(uint32_t)];
    } else if (offset == KW_QREG_ENABLE) {
        *value = queue->enabled;
    }
    return offset <= KW_QREG_DOORBELL;
}

/* Of a 64-bit register. */
static uint32_t half(uint64_t whole, uint64_t offset)
{
    return offset % sizeof(whole) ? whole >> 32 : whole;
}

static bool read_class(KeywayEngines *engines, uint64_t offset, uint32_t *value)
{
    static const struct {
        uint32_t key, buffer;
    } limits[KW_CLASSES] = {
        [KW_CLASS_BULK] = { KW_BULK_KEY_LIMIT, KW_BULK_BUFFER_LIMIT },
        [KW_CLASS_PUBKEY] = { KW_PUBKEY_KEY_LIMIT, KW_PUBKEY_BUFFER_LIMIT },
    };
    uint64_t low = offset - offset % sizeof(uint64_t);
    unsigned id = engines->class_id;

    if (offset == KW_REG_ENGINES(id)) {
        *value = engines->card->settings.engine_count;
        return true;
    }
    if (offset == KW_REG_MAX_KEY(id) || offset == KW_REG_MAX_BUFFER(id)) {
        if (!engines->card->settings.claim_1_1) {
            *value = offset == low ? limits[id].key : limits[id].buffer;
        }
        return true;
    }
    if (low != KW_REG_BUSY_NS(id) && low != KW_REG_COMPLETED(id)) {
        return false;
    }
    pthread_mutex_lock(&engines->lock);
    *value = half(low == KW_REG_BUSY_NS(id) ? engines->busy_ns :
                                              engines->completed,
                  offset);
    pthread_mutex_unlock(&engines->lock);
    return true;
}

static bool read_register(KeywayCard *card, uint64_t offset, uint32_t *value)
{
    const KeywayQueue *queue = queue_at(card, offset);

    switch (offset) {
    case KW_REG_VERSION:
        *value = KW_VERSION_MAJOR << 16 |
                 (card->settings.claim_1_1 ? 1 : KW_VERSION_MINOR);
        return true;
    case KW_REG_CAPS:
        *value = card->caps | (card->vault ? KW_CAP_SEALED : 0);
        return true;
    case KW_REG_QUEUE_PAIRS:
        *value = card->settings.queue_pairs;
        return true;
    case KW_REG_QUEUE_DEPTH:
        *value = card->settings.queue_depth;
        return true;
    case KW_REG_CONTROL:
        return true;
    case KW_REG_STATE:
        /* A reset is over by the time that its write returns. */
        *value = card->fatal_cause ? KW_STATE_FATAL : KW_STATE_READY;
        return true;
    case KW_REG_FATAL_CAUSE:
        *value = card->fatal_cause;
        return true;
    case KW_REG_HEARTBEAT:
        *value = keyway_heartbeat(card);
        return true;
    case KW_REG_MASTER:
    case KW_REG_MASTER + 4:
        *value = card->vault ? half(card->vault->master.fingerprint, offset) :
                               0;
        return true;
    case KW_REG_OLD_MASTER:
    case KW_REG_OLD_MASTER + 4:
        *value = card->vault ? half(card->vault->previous.fingerprint, offset) :
                               0;
        return true;
    case KW_REG_FEATURES:
        *value = card->vault && card->vault->previous_serves ?
                     KW_FEATURE_OLD_MASTER_SERVES :
                     0;
        return true;
    default:
        if (queue) {
            return read_queue(queue, offset % QUEUE_STRIDE, value);
        }
        return read_class(&card->engines[KW_CLASS_BULK], offset, value) ||
               read_class(&card->engines[KW_CLASS_PUBKEY], offset, value);
    }
}

static void enable_queue(KeywayCard *card, KeywayQueue *queue)
{
    const char *why;
    enum kw_fatal_cause cause = keyway_queue_enable(card, queue, &why);

    if (cause) {
        keyway_fail(card, cause, why);
    }
}

/* The write functions return what is wrong with the write, or NULL. */
static const char *write_queue(KeywayCard *card, KeywayQueue *queue,
                               uint64_t offset, uint32_t value)
{
    if (offset == KW_QREG_DOORBELL) {
        if (!queue->enabled) {
            return "the queue is disabled";
        }
        card->doorbells++;
        keyway_kick(queue->engines);
    } else if (offset > KW_QREG_DOORBELL) {
        return "no such register";
    } else if (queue->enabled) {
        return "the queue is enabled";
    } else if (offset < KW_QREG_ENABLE) {
        queue->registers[offset / sizeof(uint32_t)] = value;
    } else if (value == 1) {
        enable_queue(card, queue);
    } else {
        return "ENABLE takes only 1";
    }
    return NULL;
}

static const char *write_register(KeywayCard *card, uint64_t offset,
                                  uint32_t value)
{
    KeywayQueue *queue = queue_at(card, offset);

    if (offset == KW_REG_CONTROL) {
        if (value != KW_CONTROL_RESET) {
            return "no such command";
        }
        keyway_reset(card);
        return NULL;
    }
    if (!queue) {
        return "not a writable register";
    }
    if (card->fatal_cause) {
        return NULL;
    }
    return write_queue(card, queue, offset % QUEUE_STRIDE, value);
}

static bool is_whole_register(uint64_t offset, unsigned size)
{
    return size == sizeof(uint32_t) && offset % size == 0;
}

uint64_t keyway_read(KeywayCard *card, uint64_t offset, unsigned size)
{
    uint32_t value = 0;

    if (card->vanished) {
        return UINT64_MAX;
    }
    if (!is_whole_register(offset, size) ||
        !read_register(card, offset, &value)) {
        keyway_trace(card, KEYWAY_EVENT_BAD_READ, { offset, size });
    }
    keyway_trace(card, KEYWAY_EVENT_READ, { offset, value });
    return value;
}

void keyway_write(KeywayCard *card, uint64_t offset, uint64_t value,
                  unsigned size)
{
    const char *problem;

    if (card->vanished) {
        return;
    }
    keyway_trace(card, KEYWAY_EVENT_WRITE, { offset, value });
    problem = is_whole_register(offset, size) ?
                  write_register(card, offset, value) :
                  "not an aligned 32-bit access";
    if (problem) {
        char why[128];

        snprintf(why, sizeof(why),
                 "write of 0x%" PRIx64 " at 0x%" PRIx64 ": %s", value, offset,
                 problem);
        keyway_fail(card, KW_FATAL_REGISTER, why);
    }
}
