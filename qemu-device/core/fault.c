/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fault injection, and the counters that let a test see inside the card. */
#include "qemu/osdep.h"

#include "model.h"
#include "../qemu/trace.h"

#define IMPOSSIBLE_ID UINT32_MAX

static const char *const fault_names[KEYWAY_FAULT__MAX] = {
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

static const QEnumLookup fault_lookup = {
    .array = fault_names,
    .size = KEYWAY_FAULT__MAX,
};

/* @unseen commands are finished, but not as far as the host knows. */
static void count_firing(KeywayCard *card, KeywayFault fault, unsigned unseen)
{
    uint64_t in_flight = keyway_queues_in_flight(card) + unseen;

    trace_keyway_fault(card->name, fault_names[fault], in_flight);
    stat64_add(&card->faults_in_flight, in_flight);
    stat64_add(&card->faults_hit, in_flight > 0);
    stat64_add(&card->faults_fired, 1);
}

static bool claim(KeywayCard *card, KeywayFault fault)
{
    return qatomic_cmpxchg(&card->armed_fault, fault, KEYWAY_FAULT_NONE) ==
           fault;
}

bool keyway_fault_stalls(const KeywayEngines *engines)
{
    KeywayFault fault = qatomic_read(&engines->card->fault);

    return fault == KEYWAY_FAULT_STALL ||
           fault == (engines->class_id == KW_CLASS_BULK ?
                         KEYWAY_FAULT_STALL_BULK :
                         KEYWAY_FAULT_STALL_PUBKEY);
}

bool keyway_fault_loses_interrupt(KeywayCard *card, unsigned vector)
{
    if (card->fault != KEYWAY_FAULT_LOSE_INTERRUPTS) {
        return false;
    }
    if (claim(card, card->fault)) {
        count_firing(card, card->fault, vector != KW_VECTOR_EVENT);
    }
    return true;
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

/* Returns the fault that is to strike @command, which is usually none. */
static KeywayFault claim_for(KeywayCard *card, const struct kw_command *command)
{
    KeywayFault fault = qatomic_read(&card->armed_fault);

    if (fault < KEYWAY_FAULT_LOSE_COMPLETION ||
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
    void *segment = memory->map(memory, le64_to_cpu(list->addr), &length, true);

    if (segment) {
        memset(segment, 0, length);
        memory->written(memory, segment, length);
    }
}

void keyway_fault_execute(KeywayPort *port, KwEngine *engine, KeywayJob *job)
{
    struct kw_completion *completion = &job->outcome.completion;
    KeywayCard *card = port->card;
    KeywayFault fault = claim_for(card, &job->command);

    job->fault = fault;
    if (fault == KEYWAY_FAULT_INTERNAL_ERROR) {
        job->outcome = (KwOutcome){
            .completion.id = job->command.id,
            .completion.status = cpu_to_le16(KW_STATUS_INTERNAL),
        };
    } else {
        kw_engine_execute(engine, &job->command, death_of(fault),
                          &job->outcome);
    }
    if (likely(!fault)) {
        return;
    }

    if (!port->inside || (death_of(fault) && !job->outcome.died)) {
        /* It never got that far. Wait for another, unless told otherwise. */
        g_mutex_lock(&card->change_lock);
        if (card->fault == fault) {
            qatomic_set(&card->armed_fault, fault);
        }
        g_mutex_unlock(&card->change_lock);
        return;
    }
    count_firing(card, fault, 0);
    if (fault == KEYWAY_FAULT_BAD_COMPLETION) {
        completion->id = IMPOSSIBLE_ID;
    } else if (fault == KEYWAY_FAULT_BAD_LENGTH) {
        completion->length =
            cpu_to_le32(le32_to_cpu(job->command.dst.length) + 1);
    } else if (fault == KEYWAY_FAULT_OVERWRITE_LIST) {
        zero_first_segment(&port->memory, &job->command.dst);
    }
}

static void set_vanished(KeywayCard *card, bool vanished)
{
    card->vanished = vanished;
    memory_region_set_enabled(&card->msix_cover, vanished);
}

static void choose(KeywayCard *card, KeywayFault fault)
{
    card->stalled_heartbeat = keyway_heartbeat(card);
    g_mutex_lock(&card->change_lock);
    qatomic_set(&card->fault, fault);
    qatomic_set(&card->armed_fault, fault);
    g_mutex_unlock(&card->change_lock);
}

static void inject(KeywayCard *card, KeywayFault fault)
{
    if (card->vanished) {
        if (fault == KEYWAY_FAULT_VANISH) {
            return;
        }
        choose(card, KEYWAY_FAULT_NONE);
        set_vanished(card, false);
        pci_device_reset(&card->parent_obj);
    }

    choose(card, fault);
    if (fault != KEYWAY_FAULT_NONE && fault < KEYWAY_FAULT_LOSE_INTERRUPTS) {
        count_firing(card, fault, 0);
    }
    if (fault == KEYWAY_FAULT_FATAL) {
        keyway_fail(card, KW_FATAL_INTERNAL, "injected fault");
    } else if (fault == KEYWAY_FAULT_VANISH) {
        set_vanished(card, true);
        keyway_reset(card);
    }
    /* A stall may have ended. */
    for (int i = 0; i < KW_CLASSES; i++) {
        keyway_kick(&card->engines[i]);
    }
}

void keyway_fault_after_reset(KeywayCard *card)
{
    if (card->fault != KEYWAY_FAULT_NONE && !card->vanished) {
        inject(card, card->fault_sticky ? card->fault : KEYWAY_FAULT_NONE);
    }
}

static uint64_t cover_read(void *opaque, hwaddr offset, unsigned size)
{
    return UINT64_MAX;
}

static void cover_write(void *opaque, hwaddr offset, uint64_t value,
                        unsigned size)
{
}

void keyway_fault_realize(KeywayCard *card)
{
    static const MemoryRegionOps cover_ops = {
        .read = cover_read,
        .write = cover_write,
        .endianness = DEVICE_LITTLE_ENDIAN,
        .valid = { .min_access_size = 1, .max_access_size = 8 },
    };
    MemoryRegion *msix_bar = &card->parent_obj.msix_exclusive_bar;

    /* Hides the MSI-X table of a card that has vanished. */
    memory_region_init_io(&card->msix_cover, OBJECT(card), &cover_ops, card,
                          "keyway-msix-cover", memory_region_size(msix_bar));
    set_vanished(card, false);
    memory_region_add_subregion_overlap(msix_bar, 0, &card->msix_cover, 1);

    /* Any other fault that was given early meets the power-on reset. */
    if (card->fault == KEYWAY_FAULT_VANISH) {
        inject(card, card->fault);
    }
}

static int get_fault(Object *object, Error **errp)
{
    return KEYWAY(object)->fault;
}

static void set_fault(Object *object, int fault, Error **errp)
{
    if (qdev_is_realized(DEVICE(object))) {
        inject(KEYWAY(object), fault);
    } else {
        choose(KEYWAY(object), fault);
    }
}

static bool get_sticky(Object *object, Error **errp)
{
    return KEYWAY(object)->fault_sticky;
}

static void set_sticky(Object *object, bool sticky, Error **errp)
{
    KEYWAY(object)->fault_sticky = sticky;
}

typedef struct Counter {
    const char *name;
    size_t offset;
} Counter;

static void get_counter(Object *object, Visitor *visitor, const char *name,
                        void *opaque, Error **errp)
{
    const Counter *counter = opaque;
    uint64_t value = stat64_get((Stat64 *)((char *)object + counter->offset));

    visit_type_uint64(visitor, name, &value, errp);
}

static void get_cached_keys(Object *object, Visitor *visitor, const char *name,
                            void *opaque, Error **errp)
{
    KeywayCard *card = KEYWAY(object);
    uint64_t value = 0;

    for (int i = 0; i < KW_CLASSES; i++) {
        if (card->engines[i].cache) {
            value += kw_cache_count(card->engines[i].cache);
        }
    }
    visit_type_uint64(visitor, name, &value, errp);
}

void keyway_fault_add_properties(ObjectClass *class)
{
    static Counter counters[] = {
        { "faults-fired", offsetof(KeywayCard, faults_fired) },
        { "faults-hit", offsetof(KeywayCard, faults_hit) },
        { "faults-in-flight", offsetof(KeywayCard, faults_in_flight) },
        { "doorbells", offsetof(KeywayCard, doorbells) },
        { "interrupts", offsetof(KeywayCard, interrupts) },
    };

    object_class_property_add_enum(class, "fault", "KeywayFault", &fault_lookup,
                                   get_fault, set_fault);
    object_class_property_add_bool(class, "fault-sticky", get_sticky,
                                   set_sticky);
    object_class_property_add(class, "cached-keys", "uint64", get_cached_keys,
                              NULL, NULL, NULL);
    for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
        object_class_property_add(class, counters[i].name, "uint64",
                                  get_counter, NULL, NULL, &counters[i]);
    }
}
