/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bulk commands: checks, mapping and backup. */
#include <stdatomic.h>
#include <string.h>

#include "bulk.h"
#include "bulk_key.h"

static bool fields_valid(const struct kw_cipher_info *row,
                         const struct kw_command *command)
{
    const struct kw_cipher_params *params = &command->params.cipher;

    if (command->flags & ~(KW_FLAG_DECRYPT | KW_FLAG_TYPED_KEY) ||
        !kw_is_zero(params->reserved, sizeof(params->reserved))) {
        return false;
    }
    if (command->backup_addr &&
        le64toh(command->backup_mark_addr) % sizeof(uint32_t)) {
        return false;
    }
    return kw_cipher_takes_tag(row, params->tag_length) &&
           (row->authenticated || !params->assoc_length);
}

static bool find_text_length(const struct kw_cipher_info *row,
                             const struct kw_command *command, KwAesJob *job)
{
    uint64_t src = le32toh(command->src.length);
    uint64_t dst = le32toh(command->dst.length);
    uint64_t assoc = le32toh(job->params->assoc_length);
    uint64_t src_tag = job->decrypt ? job->params->tag_length : 0;
    uint64_t dst_tag = job->decrypt ? 0 : job->params->tag_length;

    if (!kw_buffers_within(command, KW_BULK_BUFFER_LIMIT) ||
        src < assoc + src_tag) {
        return false;
    }
    job->text_length = src - assoc - src_tag;
    return dst == job->text_length + dst_tag &&
           kw_cipher_takes_text(row, job->text_length);
}

static enum kw_status back_up(KwEngine *engine,
                              const struct kw_command *command, bool halfway)
{
    KwMemory *memory = engine->memory;
    const uint32_t one = htole32(1);
    size_t length = engine->src.length, mark_length = sizeof(one);
    enum kw_status status;
    void *mark;

    status = kw_buffer_map_range(&engine->backup, memory,
                                 le64toh(command->backup_addr), length, true);
    if (status) {
        return status;
    }
    mark = memory->map(memory, le64toh(command->backup_mark_addr), &mark_length,
                       true);
    if (!mark || mark_length < sizeof(one)) {
        return KW_STATUS_BAD_ADDRESS;
    }

    kw_buffer_copy(&engine->backup, &engine->src,
                   halfway ? length / 2 : length);
    kw_buffer_written(&engine->backup, memory, length);
    if (halfway) {
        return KW_STATUS_OK;
    }

    /* The host may see the copy, the mark and dst only in that order. */
    atomic_thread_fence(memory_order_release);
    memcpy(mark, &one, sizeof(one));
    atomic_thread_fence(memory_order_release);
    memory->written(memory, mark, sizeof(one));
    return KW_STATUS_OK;
}

/* Leaves dst as a card would that died halfway: new bytes, then old ones. */
static void write_half(KwEngine *engine, KwKey *key, KwAesJob job)
{
    KwBuffer *result = &engine->backup; /* free again by now */
    size_t length = engine->dst.length;

    result->length = length;
    result->count = 1;
    result->spans[0] = (KwSpan){ engine->scratch, length };
    job.dst = result;
    kw_aes_run(key, &job);
    kw_buffer_write(&engine->dst, engine->scratch, length / 2);
    kw_buffer_written(&engine->dst, engine->memory, length / 2);
}

static enum kw_status run(KwEngine *engine, const struct kw_command *command,
                          KwKey *key, KwAesJob *job, KwDeath death,
                          KwOutcome *outcome)
{
    KwMemory *memory = engine->memory;
    enum kw_status status;

    status = kw_buffer_map(&engine->src, memory, &command->src, false);
    if (!status) {
        status = kw_buffer_map(&engine->dst, memory, &command->dst, true);
    }
    if (!status && command->backup_addr) {
        status = back_up(engine, command, death == KW_DEATH_MID_BACKUP);
        outcome->died = !status && death != KW_DEATH_NONE;
    }
    if (status) {
        return status;
    }
    if (outcome->died) {
        if (death == KW_DEATH_MID_WRITE) {
            write_half(engine, key, *job);
        }
        return KW_STATUS_INTERNAL;
    }

    status = kw_aes_run(key, job);
    kw_buffer_written(&engine->dst, memory, engine->dst.length);
    if (!status) {
        outcome->completion.length = command->dst.length;
        memcpy(outcome->completion.next_iv, job->next_iv, KW_AES_BLOCK_BYTES);
    }
    return status;
}

enum kw_status kw_bulk_execute(KwEngine *engine,
                               const struct kw_command *command, KwDeath death,
                               KwOutcome *outcome)
{
    const struct kw_cipher_info *row = kw_cipher_info(command->opcode);
    /* What a cached key must have been prepared as. */
    uint16_t algorithm = command->opcode << 8 |
                         (command->flags & KW_FLAG_TYPED_KEY);
    KwAesJob job = {
        .params = &command->params.cipher,
        .decrypt = command->flags & KW_FLAG_DECRYPT,
        .src = &engine->src,
        .dst = &engine->dst,
        .scratch = engine->scratch,
    };
    enum kw_status status = KW_STATUS_OK;
    KwSlot *slot;
    KwKey *key;

    if (!row || !(engine->caps & row->capability) ||
        !fields_valid(row, command)) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (!find_text_length(row, command, &job)) {
        return KW_STATUS_BAD_LENGTH;
    }

    slot = kw_cache_borrow(engine->cache, le64toh(command->key_tag), algorithm,
                           le16toh(command->key_length));
    if (!slot) {
        return KW_STATUS_INTERNAL;
    }
    if (!slot->key) {
        status = kw_bulk_key_load(engine, row, command, &slot->key);
        outcome->loaded_bulk_key = true;
    }
    if (!status) {
        status = kw_bulk_key_use(engine, slot->key, &key);
    }
    if (!status) {
        status = run(engine, command, key, &job, death, outcome);
    }
    kw_cache_return(engine->cache, slot);
    return status;
}
