/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An engine's life, and the checks that all commands share. */
#include <gcrypt.h>
#include <openssl/err.h>
#include <sodium.h>
#include <stdlib.h>

#include "base/stack.h"
#include "bulk.h"
#include "engine.h"
#include "pubkey.h"

uint32_t kw_engine_known_caps(void)
{
    return (kw_class_capabilities(KW_CLASS_BULK) |
            kw_class_capabilities(KW_CLASS_PUBKEY)) &
           ~KW_CAP_SEALED;
}

static bool init_libraries(void)
{
    return kw_init_libcrypto() && gcry_check_version(NULL) &&
           sodium_init() >= 0;
}

uint32_t kw_engine_available_caps(void)
{
    KwKeyTypes *types = init_libraries() ? kw_key_types_new() : NULL;
    uint32_t caps;

    if (!types) {
        return 0;
    }
    caps = kw_engine_known_caps() & ~kw_key_types_lacking(types);
    kw_key_types_free(types);
    kw_for_each(cipher, kw_ciphers) {
        if (!kw_aes_available(cipher)) {
            caps &= ~cipher->capability;
        }
    }
    ERR_clear_error();
    return caps;
}

KwEngine *kw_engine_new(enum kw_class class, uint32_t caps, KwKeyCache *cache,
                        const KwVault *vault, KwMemory *memory)
{
    KwEngine *engine = init_libraries() ? calloc(1, sizeof(*engine)) : NULL;

    if (!engine) {
        return NULL;
    }
    engine->class = class;
    engine->caps = caps;
    engine->cache = cache;
    engine->vault = vault;
    engine->memory = memory;
    if (class == KW_CLASS_BULK) {
        engine->scratch = aligned_alloc(64, KW_BULK_BUFFER_LIMIT);
    } else {
        engine->scratch = malloc(sizeof(KwCopies));
        engine->types = kw_key_types_new();
    }
    if (!engine->scratch || (class == KW_CLASS_PUBKEY && !engine->types)) {
        kw_engine_free(engine);
        return NULL;
    }
    return engine;
}

void kw_engine_free(KwEngine *engine)
{
    if (engine) {
        kw_key_types_free(engine->types);
        free(engine->scratch);
        free(engine);
    }
}

static enum kw_status forget(KwEngine *engine, const struct kw_command *command)
{
    if (command->flags) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (kw_cache_forget(engine->cache, le64toh(command->key_tag))) {
        return KW_STATUS_OK;
    }
    engine->memory->release(engine->memory);
    kw_cache_wait_forgotten(engine->cache);
    return engine->memory->acquire(engine->memory) ? KW_STATUS_OK :
                                                     KW_STATUS_INTERNAL;
}

static enum kw_status dispatch(KwEngine *engine,
                               const struct kw_command *command, KwDeath death,
                               KwOutcome *outcome)
{
    if (command->src.reserved || command->dst.reserved ||
        !kw_is_zero(command->reserved, sizeof(command->reserved))) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (command->opcode == KW_OP_FORGET) {
        return forget(engine, command);
    }
    if (engine->class == KW_CLASS_BULK) {
        return kw_bulk_execute(engine, command, death, outcome);
    }
    return kw_pubkey_execute(engine, command, outcome);
}

void kw_engine_execute(KwEngine *engine, const struct kw_command *command,
                       KwDeath death, KwOutcome *outcome)
{
    enum kw_status status;

    *outcome = (KwOutcome){ .completion.id = command->id };
    status = dispatch(engine, command, death, outcome);
    /* libgcrypt, which runs the ciphers, wipes its own frames. */
    if (engine->class == KW_CLASS_PUBKEY || outcome->loaded_bulk_key) {
        kw_wipe_stack();
    }
    outcome->completion.status = htole16(status);
    if (status) {
        ERR_clear_error();
    }
}
