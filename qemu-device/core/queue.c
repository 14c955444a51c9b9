/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Queue pairs: the rings and their signals. */
#include "qemu/osdep.h"

#include "model.h"
#include "../qemu/trace.h"

QEMU_BUILD_BUG_ON(sizeof(struct kw_command) != 128);
QEMU_BUILD_BUG_ON(sizeof(struct kw_completion) != 32);
QEMU_BUILD_BUG_ON(sizeof(struct kw_signals) != 128);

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
    uint32_t depth = setting(queue, KW_QREG_DEPTH);

    if (address(queue, KW_QREG_COMMANDS) % KEYWAY_PAGE_SIZE ||
        address(queue, KW_QREG_COMPLETIONS) % KEYWAY_PAGE_SIZE ||
        address(queue, KW_QREG_SIGNALS) % sizeof(struct kw_signals)) {
        return "a queue's address is not aligned";
    }
    if (!is_power_of_2(depth) || depth < KW_MIN_QUEUE_DEPTH ||
        depth > card->queue_depth) {
        return "a queue's depth is not a power of two within the limits";
    }
    if (setting(queue, KW_QREG_CLASS) >= KW_CLASSES) {
        return "a queue's class does not exist";
    }
    if (setting(queue, KW_QREG_VECTOR) > card->queue_pairs) {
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

void keyway_queue_enable(KeywayCard *card, KeywayQueue *queue)
{
    const char *problem = find_bad_setting(card, queue);
    KeywayEngines *engines;

    if (problem) {
        keyway_fail(card, KW_FATAL_QUEUE_SETUP, problem);
        return;
    }
    if (!keyway_is_bus_master(card)) {
        keyway_fail(card, KW_FATAL_QUEUE_DMA,
                    "a queue was enabled without bus mastering");
        return;
    }
    /* Not at realize, when the IOMMU may be yet to come. */
    if (!card->dma) {
        card->dma = pci_device_iommu_address_space(&card->parent_obj);
    }
    queue->depth = setting(queue, KW_QREG_DEPTH);
    if (!map_rings(card, queue)) {
        keyway_fail(card, KW_FATAL_QUEUE_DMA, "a ring is out of reach");
        return;
    }

    engines = &card->engines[setting(queue, KW_QREG_CLASS)];
    queue->engines = engines;
    queue->vector = setting(queue, KW_QREG_VECTOR);
    queue->enabled = true;
    trace_keyway_queue_enable(card->name, queue->index, engines->class_id,
                              queue->depth, queue->vector);

    g_mutex_lock(&engines->lock);
    qatomic_set(&engines->queues[engines->queue_count], queue);
    /* Pairs with keyway_queues_have_work(). */
    qatomic_store_release(&engines->queue_count, engines->queue_count + 1);
    g_mutex_unlock(&engines->lock);
    keyway_kick(engines);
}

void keyway_queues_detach(KeywayCard *card)
{
    for (int i = 0; i < KW_CLASSES; i++) {
        g_mutex_lock(&card->engines[i].lock);
        qatomic_set(&card->engines[i].queue_count, 0);
        g_mutex_unlock(&card->engines[i].lock);
    }
}

void keyway_queue_unmap(KeywayQueue *queue)
{
    keyway_ring_unmap(&queue->commands);
    keyway_ring_unmap(&queue->completions);
    keyway_ring_unmap(&queue->signals);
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

static uint32_t read_tail(const KeywayQueue *queue)
{
    /* Pairs with the host's barrier between a command and the tail. */
    return le32_to_cpu(qatomic_load_acquire(&signals(queue)->command_tail));
}

uint64_t keyway_queues_in_flight(KeywayCard *card)
{
    uint64_t count = 0;

    for (int i = 0; i < KW_CLASSES; i++) {
        KeywayEngines *engines = &card->engines[i];

        g_mutex_lock(&engines->lock);
        for (unsigned q = 0; q < engines->queue_count; q++) {
            const KeywayQueue *queue = engines->queues[q];

            count += MIN(read_tail(queue) - queue->finished, queue->depth);
        }
        g_mutex_unlock(&engines->lock);
    }
    return count;
}

/* A hint for polling, which needs no lock. */
bool keyway_queues_have_work(KeywayEngines *engines)
{
    unsigned count = qatomic_load_acquire(&engines->queue_count);

    for (unsigned i = 0; i < count; i++) {
        const KeywayQueue *queue = qatomic_read(&engines->queues[i]);

        if (read_tail(queue) != qatomic_read(&queue->started)) {
            return !keyway_fault_stalls(engines);
        }
    }
    return false;
}

static KeywayTake take_from(KeywayQueue *queue, KeywayJob *job)
{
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

    job->queue = queue;
    memcpy(&job->command,
           ring_entry(queue, &queue->commands, queue->started,
                      sizeof(job->command)),
           sizeof(job->command));
    qatomic_set(&queue->started, queue->started + 1);
    trace_keyway_command(queue->engines->card->name, queue->index,
                         le32_to_cpu(job->command.id), job->command.opcode,
                         le32_to_cpu(job->command.src.length));
    return KEYWAY_TAKE_COMMAND;
}

/* Under the class's lock. Serves the pairs in turn. */
KeywayTake keyway_queues_take(KeywayEngines *engines, KeywayJob *job)
{
    KeywayTake taken = KEYWAY_TAKE_NOTHING;

    if (keyway_fault_stalls(engines)) {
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
            qatomic_set(doorbell_at, cpu_to_le32(queue->started));
            keyway_dma_written(engines->card, doorbell_at, sizeof(uint32_t));
        }
    }
    /* Pairs with the host's barrier between command_tail and doorbell_at. */
    smp_mb();
}

static uint32_t read_interrupt_at(const KeywayQueue *queue)
{
    return le32_to_cpu(qatomic_read(&signals(queue)->interrupt_at));
}

static uint32_t read_quiet_ns(const KeywayQueue *queue)
{
    return le32_to_cpu(qatomic_read(&signals(queue)->quiet_ns));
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
    uint16_t status = le16_to_cpu(completion->status);
    uint8_t *entry = ring_entry(queue, &queue->completions, position,
                                sizeof(*completion));
    KeywayCard *card = queue->engines->card;

    trace_keyway_completion(card->name, queue->index,
                            le32_to_cpu(completion->id), status,
                            le32_to_cpu(completion->length));
    memcpy(entry, completion, body);
    /* Pairs with the host's barrier between the phase and the rest. */
    qatomic_store_release((uint32_t *)(entry + body),
                          cpu_to_le32(phase << 16 | status));
    keyway_dma_written(card, entry, sizeof(*completion));

    /* Pairs with the host's barrier between interrupt_at and the phase. */
    smp_mb();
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

    g_mutex_lock(&engines->lock);
    engines->busy_ns += job->busy_ns;
    engines->completed++;
    queue->finished++;
    if (job->fault != KEYWAY_FAULT_LOSE_COMPLETION) {
        interrupt = post(queue, &job->outcome.completion);
    }
    if (job->fault == KEYWAY_FAULT_DUPLICATE_COMPLETION) {
        interrupt |= post(queue, &job->outcome.completion);
    }
    if (interrupt && now && !job->fault && engines->class_id == KW_CLASS_BULK &&
        read_quiet_ns(queue)) {
        queue->hold = (KeywayHold){ .active = true,
                                    .position = queue->posted - 1,
                                    .tail = read_tail(queue),
                                    .since = now,
                                    .tail_moved_at = now };
        interrupt = false;
    }
    g_mutex_unlock(&engines->lock);
    return interrupt;
}
