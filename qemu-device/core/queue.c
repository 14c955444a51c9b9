/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Queue pairs: the rings and their signals. */
#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "port.h"
#include "queue.h"

static_assert(sizeof(struct kw_command) == 128, "as specified");
static_assert(sizeof(struct kw_completion) == 32, "as specified");
static_assert(sizeof(struct kw_signals) == 128, "as specified");

void keyway_kick_locked(KeywayEngines *engines)
{
    engines->kicks++;
    if (engines->sleepers) {
        pthread_cond_signal(&engines->kicked);
    }
}

void keyway_kick(KeywayEngines *engines)
{
    pthread_mutex_lock(&engines->lock);
    keyway_kick_locked(engines);
    pthread_mutex_unlock(&engines->lock);
}

static uint32_t setting(const KeywayQueue *queue, unsigned offset)
{
    return queue->registers[offset / sizeof(uint32_t)];
}

static uint64_t address(const KeywayQueue *queue, unsigned offset)
{
    return (uint64_t)setting(queue, offset + sizeof(uint32_t)) << 32 |
           setting(queue, offset);
}

static const char *find_bad_setting(const KeywayCard *card,
                                    const KeywayQueue *queue)
{
    if (address(queue, KW_QREG_COMMANDS) % KEYWAY_PAGE_SIZE ||
        address(queue, KW_QREG_COMPLETIONS) % KEYWAY_PAGE_SIZE ||
        address(queue, KW_QREG_SIGNALS) % sizeof(struct kw_signals)) {
        return "a queue's address is not aligned";
    }
    if (!keyway_is_depth(setting(queue, KW_QREG_DEPTH),
                         card->settings.queue_depth)) {
        return "a queue's depth is not a power of two within the limits";
    }
    if (setting(queue, KW_QREG_CLASS) >= KW_CLASSES) {
        return "a queue's class does not exist";
    }
    if (setting(queue, KW_QREG_VECTOR) > card->settings.queue_pairs) {
        return "a queue's vector does not exist";
    }
    return NULL;
}

static bool map_rings(KeywayCard *card, KeywayQueue *queue)
{
    return keyway_ring_map(card, &queue->commands,
                           address(queue, KW_QREG_COMMANDS),
                           queue->depth * sizeof(struct kw_command), true,
                           false) &&
           keyway_ring_map(card, &queue->completions,
                           address(queue, KW_QREG_COMPLETIONS),
                           queue->depth * sizeof(struct kw_completion), false,
                           true) &&
           keyway_ring_map(card, &queue->signals,
                           address(queue, KW_QREG_SIGNALS),
                           sizeof(struct kw_signals), true, true);
}

enum kw_fatal_cause keyway_queue_enable(KeywayCard *card, KeywayQueue *queue,
                                        const char **why)
{
    KeywayEngines *engines;

    *why = find_bad_setting(card, queue);
    if (*why) {
        return KW_FATAL_QUEUE_SETUP;
    }
    if (!card->host->is_bus_master(card)) {
        *why = "a queue was enabled without bus mastering";
        return KW_FATAL_QUEUE_DMA;
    }
    queue->depth = setting(queue, KW_QREG_DEPTH);
    if (!map_rings(card, queue)) {
        *why = "a ring is out of reach";
        return KW_FATAL_QUEUE_DMA;
    }

    engines = &card->engines[setting(queue, KW_QREG_CLASS)];
    queue->engines = engines;
    queue->vector = setting(queue, KW_QREG_VECTOR);
    queue->enabled = true;
    keyway_trace(card, KEYWAY_EVENT_QUEUE_ENABLE,
                 { queue->index, engines->class_id, queue->depth,
                   queue->vector });

    pthread_mutex_lock(&engines->lock);
    /* In this order, for keyway_queues_have_work(). */
    engines->queues[engines->queue_count] = queue;
    engines->queue_count++;
    keyway_kick_locked(engines);
    pthread_mutex_unlock(&engines->lock);
    return KW_FATAL_NONE;
}

void keyway_queues_detach(KeywayCard *card)
{
    for (int i = 0; i < KW_CLASSES; i++) {
        pthread_mutex_lock(&card->engines[i].lock);
        card->engines[i].queue_count = 0;
        pthread_mutex_unlock(&card->engines[i].lock);
    }
}

void keyway_queue_unmap(KeywayCard *card, KeywayQueue *queue)
{
    keyway_ring_unmap(card, &queue->commands);
    keyway_ring_unmap(card, &queue->completions);
    keyway_ring_unmap(card, &queue->signals);
}

static void *ring_entry(const KeywayQueue *queue, const KeywayRing *ring,
                        uint32_t position, size_t size)
{
    size_t offset = (position & (queue->depth - 1)) * size;

    return ring->pages[offset / KEYWAY_PAGE_SIZE] + offset % KEYWAY_PAGE_SIZE;
}

static struct kw_signals *signals(const KeywayQueue *queue)
{
    return (struct kw_signals *)queue->signals.pages[0];
}

static uint32_t read_signal(const uint32_t *signal)
{
    return le32toh(atomic_load_explicit((const _Atomic uint32_t *)signal,
                                        memory_order_acquire));
}

/* After all earlier writes. */
static void publish(void *place, uint32_t value)
{
    atomic_store_explicit((_Atomic uint32_t *)place, htole32(value),
                          memory_order_release);
}

static uint32_t read_tail(const KeywayQueue *queue)
{
    /* Pairs with the host's barrier between a command and the tail. */
    return read_signal(&signals(queue)->command_tail);
}

static uint32_t read_quiet_ns(const KeywayQueue *queue)
{
    return read_signal(&signals(queue)->quiet_ns);
}

uint64_t keyway_queues_in_flight(KeywayCard *card)
{
    uint64_t count = 0;

    for (int i = 0; i < KW_CLASSES; i++) {
        KeywayEngines *engines = &card->engines[i];

        pthread_mutex_lock(&engines->lock);
        for (unsigned q = 0; q < engines->queue_count; q++) {
            const KeywayQueue *queue = engines->queues[q];

            count += MIN(read_tail(queue) - queue->finished, queue->depth);
        }
        pthread_mutex_unlock(&engines->lock);
    }
    return count;
}

/* A hint for polling, which needs no lock. */
bool keyway_queues_have_work(KeywayEngines *engines)
{
    unsigned count = engines->queue_count;

    for (unsigned i = 0; i < count; i++) {
        const KeywayQueue *queue = engines->queues[i];

        if (read_tail(queue) != queue->started) {
            return !engines->stalled;
        }
    }
    return false;
}

static KeywayTake take_from(KeywayQueue *queue, KeywayJob *job)
{
    KeywayEngines *engines = queue->engines;

    if (queue->started == queue->tail) {
        uint32_t tail = read_tail(queue);
        uint32_t room = queue->depth - (queue->started - queue->finished);

        if (tail == queue->started) {
            return KEYWAY_TAKE_NOTHING;
        }
        if (tail - queue->started > room) {
            return KEYWAY_TAKE_OVERRUN;
        }
        queue->tail = tail;
    }
    /* This command may take long, and no interrupt is to wait for it. */
    if (engines->class_id == KW_CLASS_PUBKEY && !read_quiet_ns(queue) &&
        keyway_queues_take_interrupt(engines, job, INT64_MAX)) {
        engines->next_queue--;
        return KEYWAY_TAKE_INTERRUPT;
    }

    job->queue = queue;
    memcpy(&job->command,
           ring_entry(queue, &queue->commands, queue->started,
                      sizeof(job->command)),
           sizeof(job->command));
    atomic_store_explicit(&queue->started, queue->started + 1,
                          memory_order_relaxed);
    keyway_trace(engines->card, KEYWAY_EVENT_COMMAND,
                 { queue->index, le32toh(job->command.id), job->command.opcode,
                   le32toh(job->command.src.length) });
    return KEYWAY_TAKE_COMMAND;
}

/* Under the class's lock. Serves the pairs in turn. */
KeywayTake keyway_queues_take(KeywayEngines *engines, KeywayJob *job)
{
    KeywayTake taken = KEYWAY_TAKE_NOTHING;

    if (engines->stalled) {
        return taken;
    }
    for (unsigned i = 0; !taken && i < engines->queue_count; i++) {
        if (engines->next_queue >= engines->queue_count) {
            engines->next_queue = 0;
        }
        taken = take_from(engines->queues[engines->next_queue++], job);
    }
    return taken;
}

/* Under the class's lock. The caller must look once more before it sleeps. */
void keyway_queues_ask_for_doorbell(KeywayEngines *engines)
{
    for (unsigned i = 0; i < engines->queue_count; i++) {
        KeywayQueue *queue = engines->queues[i];
        uint32_t *doorbell_at = &signals(queue)->doorbell_at;

        if (queue->doorbell_at != queue->started) {
            queue->doorbell_at = queue->started;
            publish(doorbell_at, queue->started);
            keyway_dma_written(engines->card, doorbell_at, sizeof(uint32_t));
        }
    }
    /* Pairs with the host's barrier between command_tail and doorbell_at. */
    atomic_thread_fence(memory_order_seq_cst);
}

static uint32_t read_interrupt_at(const KeywayQueue *queue)
{
    return read_signal(&signals(queue)->interrupt_at);
}

/* Due with half the work left, so that the host refills before it runs out. */
static bool hold_is_due(KeywayQueue *queue, int64_t now)
{
    KeywayHold *hold = &queue->hold;
    uint32_t tail = read_tail(queue);

    if (now - hold->since >= KW_MAX_HOLD_NS) {
        return true;
    }
    if (tail != hold->tail) {
        hold->tail = tail;
        hold->tail_moved_at = now;
    }
    return now - hold->tail_moved_at >= read_quiet_ns(queue) &&
           queue->posted - hold->position >= tail - queue->finished;
}

/* Under the class's lock. With INT64_MAX for the time, every hold is due. */
KeywayTake keyway_queues_take_interrupt(KeywayEngines *engines, KeywayJob *job,
                                        int64_t now)
{
    for (unsigned i = 0; i < engines->queue_count; i++) {
        KeywayQueue *queue = engines->queues[i];

        if (!queue->hold.active) {
            continue;
        }
        if (read_interrupt_at(queue) != queue->hold.position) {
            queue->hold.active = false; /* the host has looked by itself */
        } else if (hold_is_due(queue, now)) {
            queue->hold.active = false;
            job->queue = queue;
            return KEYWAY_TAKE_INTERRUPT;
        }
    }
    return KEYWAY_TAKE_NOTHING;
}

/* Under the class's lock. */
bool keyway_queues_hold_interrupts(const KeywayEngines *engines)
{
    for (unsigned i = 0; i < engines->queue_count; i++) {
        if (engines->queues[i]->hold.active) {
            return true;
        }
    }
    return false;
}

/* Returns whether the host wants an interrupt for this entry. */
static bool post(KeywayQueue *queue, const struct kw_completion *completion)
{
    const size_t body = offsetof(struct kw_completion, status);
    uint32_t position = queue->posted++;
    uint32_t phase = !(position & queue->depth);
    uint16_t status = le16toh(completion->status);
    uint8_t *entry = ring_entry(queue, &queue->completions, position,
                                sizeof(*completion));
    KeywayCard *card = queue->engines->card;

    keyway_trace(card, KEYWAY_EVENT_COMPLETION,
                 { queue->index, le32toh(completion->id), status,
                   le32toh(completion->length) });
    memcpy(entry, completion, body);
    /* Pairs with the host's barrier between the phase and the rest. */
    publish(entry + body, phase << 16 | status);
    keyway_dma_written(card, entry, sizeof(*completion));

    /* Pairs with the host's barrier between interrupt_at and the phase. */
    atomic_thread_fence(memory_order_seq_cst);
    return read_interrupt_at(queue) == position;
}

/*
 * Returns whether to raise the queue's vector at once. Only an engine comes
 * back for an interrupt that is held, so any other thread passes 0 for now.
 */
bool keyway_queue_complete(const KeywayJob *job, int64_t now)
{
    KeywayQueue *queue = job->queue;
    KeywayEngines *engines = queue->engines;
    bool interrupt = false;

    pthread_mutex_lock(&engines->lock);
    engines->busy_ns += job->busy_ns;
    engines->completed++;
    queue->finished++;
    if (job->fault != KEYWAY_FAULT_LOSE_COMPLETION) {
        interrupt = post(queue, &job->outcome.completion);
    }
    if (job->fault == KEYWAY_FAULT_DUPLICATE_COMPLETION) {
        interrupt |= post(queue, &job->outcome.completion);
    }
    if (interrupt && now && !job->fault && read_quiet_ns(queue)) {
        queue->hold = (KeywayHold){ .active = true,
                                    .position = queue->posted - 1,
                                    .tail = read_tail(queue),
                                    .since = now,
                                    .tail_moved_at = now };
        interrupt = false;
    }
    pthread_mutex_unlock(&engines->lock);
    return interrupt;
}
