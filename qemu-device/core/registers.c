/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BAR 0. */
#include "qemu/osdep.h"

#include "model.h"
#include "../qemu/trace.h"

#define QUEUE_STRIDE (KW_REG_QUEUE(1) - KW_REG_QUEUE(0))

uint32_t keyway_heartbeat(KeywayCard *card)
{
    if (card->fault == KEYWAY_FAULT_STALL) {
        return card->stalled_heartbeat;
    }
    return get_clock() / SCALE_MS;
}

static KeywayQueue *queue_at(KeywayCard *card, hwaddr offset)
{
    if (offset < KW_REG_QUEUE(0) || offset >= KW_REG_QUEUE(card->queue_pairs)) {
        return NULL;
    }
    return &card->queues[(offset - KW_REG_QUEUE(0)) / QUEUE_STRIDE];
}

static bool read_queue(const KeywayQueue *queue, hwaddr offset, uint32_t *value)
{
    if (offset < KW_QREG_ENABLE) {
        *value = queue->registers[offset / sizeof(uint32_t)];
    } else if (offset == KW_QREG_ENABLE) {
        *value = queue->enabled;
    }
    return offset <= KW_QREG_DOORBELL;
}

static bool read_class(KeywayEngines *engines, hwaddr offset, uint32_t *value)
{
    hwaddr low = QEMU_ALIGN_DOWN(offset, sizeof(uint64_t));
    unsigned id = engines->class_id;
    uint64_t counter;

    if (offset == KW_REG_ENGINES(id)) {
        *value = engines->card->engine_count;
        return true;
    }
    if (offset == KW_REG_MAX_KEY(id)) {
        *value = id == KW_CLASS_BULK ? KW_BULK_KEY_LIMIT : KW_PUBKEY_KEY_LIMIT;
        return true;
    }
    if (offset == KW_REG_MAX_BUFFER(id)) {
        *value = id == KW_CLASS_BULK ? KW_BULK_BUFFER_LIMIT :
                                       KW_PUBKEY_BUFFER_LIMIT;
        return true;
    }
    if (low != KW_REG_BUSY_NS(id) && low != KW_REG_COMPLETED(id)) {
        return false;
    }
    g_mutex_lock(&engines->lock);
    counter = low == KW_REG_BUSY_NS(id) ? engines->busy_ns : engines->completed;
    g_mutex_unlock(&engines->lock);
    *value = offset == low ? counter : counter >> 32;
    return true;
}

static bool read_register(KeywayCard *card, hwaddr offset, uint32_t *value)
{
    const KeywayQueue *queue = queue_at(card, offset);

    switch (offset) {
    case KW_REG_VERSION:
        *value = KW_VERSION_MAJOR << 16 | KW_VERSION_MINOR;
        return true;
    case KW_REG_CAPS:
        *value = card->caps | (card->vault ? KW_CAP_SEALED : 0);
        return true;
    case KW_REG_QUEUE_PAIRS:
        *value = card->queue_pairs;
        return true;
    case KW_REG_QUEUE_DEPTH:
        *value = card->queue_depth;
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
    case KW_REG_OLD_MASTER:
        *value = kw_vault_fingerprint(card->vault, offset >= KW_REG_OLD_MASTER);
        return true;
    case KW_REG_MASTER + 4:
    case KW_REG_OLD_MASTER + 4:
        *value = kw_vault_fingerprint(card->vault,
                                      offset >= KW_REG_OLD_MASTER) >>
                 32;
        return true;
    default:
        if (queue) {
            return read_queue(queue, offset % QUEUE_STRIDE, value);
        }
        return read_class(&card->engines[KW_CLASS_BULK], offset, value) ||
               read_class(&card->engines[KW_CLASS_PUBKEY], offset, value);
    }
}

/* The write functions return what is wrong with the write, or NULL. */
static const char *write_queue(KeywayCard *card, KeywayQueue *queue,
                               hwaddr offset, uint32_t value)
{
    if (offset == KW_QREG_DOORBELL) {
        if (!queue->enabled) {
            return "the queue is disabled";
        }
        stat64_add(&card->doorbells, 1);
        keyway_kick(queue->engines);
    } else if (offset > KW_QREG_DOORBELL) {
        return "no such register";
    } else if (queue->enabled) {
        return "the queue is enabled";
    } else if (offset < KW_QREG_ENABLE) {
        queue->registers[offset / sizeof(uint32_t)] = value;
    } else if (value == 1) {
        keyway_queue_enable(card, queue);
    } else {
        return "ENABLE takes only 1";
    }
    return NULL;
}

static const char *write_register(KeywayCard *card, hwaddr offset,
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

static bool is_whole_register(hwaddr offset, unsigned size)
{
    return size == sizeof(uint32_t) && QEMU_IS_ALIGNED(offset, size);
}

static uint64_t bar_read(void *opaque, hwaddr offset, unsigned size)
{
    KeywayCard *card = opaque;
    uint32_t value = 0;

    if (card->vanished) {
        return UINT64_MAX;
    }
    if (!is_whole_register(offset, size) ||
        !read_register(card, offset, &value)) {
        qemu_log_mask(
            LOG_GUEST_ERROR,
            "keyway %s: no %u-byte register to read at 0x%" HWADDR_PRIx "\n",
            card->name, size, offset);
    }
    trace_keyway_read(card->name, offset, value);
    return value;
}

static void bar_write(void *opaque, hwaddr offset, uint64_t value,
                      unsigned size)
{
    KeywayCard *card = opaque;
    const char *problem;

    if (card->vanished) {
        return;
    }
    trace_keyway_write(card->name, offset, value);
    problem = is_whole_register(offset, size) ?
                  write_register(card, offset, value) :
                  "not an aligned 32-bit access";
    if (problem) {
        g_autofree char *why = g_strdup_printf("write of 0x%" PRIx64
                                               " at 0x%" HWADDR_PRIx ": %s",
                                               value, offset, problem);

        keyway_fail(card, KW_FATAL_REGISTER, why);
    }
}

/* Every access arrives whole, so that a wrong one can be reported. */
const MemoryRegionOps keyway_register_ops = {
    .read = bar_read,
    .write = bar_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};
