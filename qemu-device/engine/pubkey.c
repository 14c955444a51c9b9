/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Public-key commands: copy in, compute without the host's memory, copy out. */
#include <string.h>

#include "pubkey.h"
#include "seal.h"
#include "warden.h"

static uint8_t needed_uses(const KwPubkeyJob *job)
{
    /* Raw RSA can sign as well. */
    if (job->info->operation == KW_DECRYPT &&
        job->params->rsa.padding == KW_PADDING_NONE) {
        return KW_USE_SIGN | KW_USE_DECRYPT;
    }
    return job->info->use;
}

static enum kw_status check_use(const KwPubkey *key, uint32_t caps,
                                const KwPubkeyJob *job)
{
    enum kw_operation operation = job->info->operation;
    bool takes_params = key->family->takes_params && operation != KW_CHECK &&
                        job->info->traits & KW_TAKES_INPUT;
    uint32_t cap = key->row->operations[operation].capability;
    uint8_t sealed_uses = key->sealed.terms.uses;

    if (!cap || (sealed_uses && operation == KW_GENERATE)) {
        return KW_STATUS_BAD_KEY;
    }
    if (!(caps & cap) ||
        (!takes_params && !kw_is_zero(job->params, sizeof(*job->params)))) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (operation == KW_DECRYPT &&
        job->params->rsa.padding == KW_PADDING_IMPLICIT &&
        !(caps & KW_CAP_IMPLICIT_REJECTION)) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (sealed_uses && needed_uses(job) & ~sealed_uses) {
        return KW_STATUS_FORBIDDEN;
    }
    return KW_STATUS_OK;
}

static enum kw_status check_command(const KwEngine *engine,
                                    const struct kw_command *command,
                                    const struct kw_operation_info *info)
{
    size_t key_length = le16toh(command->key_length);
    size_t key_limit = KW_PUBKEY_KEY_LIMIT, limit = KW_PUBKEY_BUFFER_LIMIT;

    if (engine->limits_1_1) {
        key_limit = limit = KW_MAX_PUBKEY_BYTES;
    }
    if (!info || (info->traits & KW_MAKES_BLOB && !engine->vault) ||
        command->flags || command->backup_addr) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (!kw_buffers_within(command, limit) ||
        (command->src.length && !(info->traits & KW_TAKES_INPUT))) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (key_length < sizeof(struct kw_key_header) || key_length > key_limit) {
        return KW_STATUS_BAD_KEY;
    }
    return KW_STATUS_OK;
}

static enum kw_status copy_in(KwEngine *engine,
                              const struct kw_command *command, bool with_key,
                              KwCopies *copies)
{
    enum kw_status status = KW_STATUS_OK;

    if (with_key) {
        status = kw_memory_read(engine->memory, le64toh(command->key_addr),
                                copies->key, le16toh(command->key_length));
    }
    if (!status) {
        status = kw_buffer_map(&engine->src, engine->memory, &command->src,
                               false);
    }
    if (!status) {
        kw_buffer_read(&engine->src, 0, copies->in, engine->src.length);
    }
    return status;
}

static enum kw_status copy_out(KwEngine *engine,
                               const struct kw_command *command,
                               const KwPubkeyJob *job)
{
    enum kw_status status;

    status = kw_buffer_map(&engine->dst, engine->memory, &command->dst, true);
    if (!status) {
        kw_buffer_write(&engine->dst, job->out, job->out_length);
        kw_buffer_written(&engine->dst, engine->memory, job->out_length);
    }
    return status;
}

static enum kw_status use_loaded_key(const KwEngine *engine, KwPubkey *key,
                                     KwPubkeyJob *job)
{
    enum kw_status status = check_use(key, engine->caps, job);

    if (!key->sealed.terms.uses) {
        return status ?: kw_key_run(engine->types, key, job);
    }
    status = kw_warden_judge(engine->vault, &key->sealed) ?: status;
    if (!status) {
        status = kw_key_run(engine->types, key, job);
    }
    return kw_warden_note(engine->vault, job->info, status, &key->sealed);
}

static enum kw_status use_key(const KwEngine *engine,
                              const struct kw_command *command, KwSlot *slot,
                              const uint8_t *key, KwPubkeyJob *job)
{
    enum kw_status status;

    if (!slot->key) {
        KwKeyParts parts;

        if (!kw_key_split(key, le16toh(command->key_length), &parts)) {
            return KW_STATUS_BAD_KEY;
        }
        if (job->info->traits & KW_MAKES_BLOB) {
            return kw_sealing_run(engine->types, engine->vault, &parts, job);
        }
        status = kw_key_load(engine->types, engine->vault, &parts, job,
                             &slot->key);
        if (status) {
            return status;
        }
    }
    return use_loaded_key(engine, (KwPubkey *)slot->key, job);
}

static enum kw_status compute(const KwEngine *engine,
                              const struct kw_command *command, KwSlot *slot,
                              const uint8_t *key, KwPubkeyJob *job)
{
    enum kw_status status;

    job->bn = BN_CTX_new();
    if (!job->bn) {
        return KW_STATUS_INTERNAL;
    }
    BN_CTX_start(job->bn);
    status = use_key(engine, command, slot, key, job);
    BN_CTX_end(job->bn);
    BN_CTX_free(job->bn);
    return status;
}

static enum kw_status run(KwEngine *engine, const struct kw_command *command,
                          KwCopies *copies, KwPubkeyJob *job)
{
    /*
     * Sealing keeps away from the cache, where a tag could name an opened key
     * to seal with new uses, or gain one that was under the previous master.
     */
    uint64_t tag = job->info->traits & KW_MAKES_BLOB ?
                       0 :
                       le64toh(command->key_tag);
    enum kw_status status;
    KwSlot *slot;

    slot = kw_cache_borrow(engine->cache, tag, 0, le16toh(command->key_length));
    if (!slot) {
        return KW_STATUS_INTERNAL;
    }
    status = copy_in(engine, command, !slot->key, copies);
    if (status) {
        kw_cache_return(engine->cache, slot);
        return status;
    }

    engine->memory->release(engine->memory);
    status = compute(engine, command, slot, copies->key, job);
    /* Before acquire(), which blocks for as long as the machine is stopped. */
    kw_cache_return(engine->cache, slot);
    if (!engine->memory->acquire(engine->memory)) {
        return KW_STATUS_INTERNAL;
    }
    return status ? status : copy_out(engine, command, job);
}

enum kw_status kw_pubkey_execute(KwEngine *engine,
                                 const struct kw_command *command,
                                 KwOutcome *outcome)
{
    KwCopies *copies = engine->scratch;
    KwPubkeyJob job = {
        .info = kw_operation_info(command->opcode),
        .params = &command->params,
        .in = copies->in,
        .in_length = le32toh(command->src.length),
        .out = copies->out,
        .out_room = le32toh(command->dst.length),
    };
    enum kw_status status = check_command(engine, command, job.info);

    if (status) {
        return status;
    }
    status = run(engine, command, copies, &job);
    explicit_bzero(copies->key, le16toh(command->key_length));
    explicit_bzero(copies->in, job.in_length);
    if (job.out_length <= job.out_room) {
        explicit_bzero(copies->out, job.out_length);
    }

    outcome->used_rsa_private_key = job.used_rsa_private_key;
    if (status == KW_STATUS_OK || status == KW_STATUS_SHORT_OUTPUT) {
        outcome->completion.length = htole32(job.out_length);
    }
    return status;
}
