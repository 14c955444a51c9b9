/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the command handlers share. */
#ifndef KEYWAY_ENGINE_INTERNAL_H
#define KEYWAY_ENGINE_INTERNAL_H

#include <endian.h>
#include <openssl/crypto.h>

#include "base/buffer.h"
#include "base/cache.h"

typedef struct KwCurves KwCurves;

struct KwEngine {
    enum kw_class class;
    uint32_t caps;
    KwKeyCache *cache;
    const KwVault *vault;
    KwMemory *memory;
    uint8_t *scratch; /* bulk: KW_MAX_BULK_BYTES, mostly never touched */
    KwCurves *curves; /* public key */
    KwBuffer src, dst, backup;
};

/* Before any other use of it. The process may exit while an engine computes. */
static inline bool kw_init_libcrypto(void)
{
    return OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

static inline bool kw_is_zero(const void *start, size_t length)
{
    const uint8_t *bytes = start;
    uint8_t any = 0;

    for (size_t i = 0; i < length; i++) {
        any |= bytes[i];
    }
    return !any;
}

static inline bool kw_buffers_within(const struct kw_command *command,
                                     size_t limit)
{
    return le32toh(command->src.length) <= limit &&
           le32toh(command->dst.length) <= limit &&
           le16toh(command->src.segments) <= KW_MAX_SEGMENTS &&
           le16toh(command->dst.segments) <= KW_MAX_SEGMENTS;
}

static inline void kw_memory_release(KwMemory *memory)
{
    if (memory->release) {
        memory->release(memory);
    }
}

static inline bool kw_memory_acquire(KwMemory *memory)
{
    return !memory->acquire || memory->acquire(memory);
}

enum kw_status kw_bulk_execute(KwEngine *engine,
                               const struct kw_command *command, KwDeath death,
                               KwOutcome *outcome);
enum kw_status kw_pubkey_execute(KwEngine *engine,
                                 const struct kw_command *command,
                                 KwOutcome *outcome);

KwCurves *kw_curves_new(void);
void kw_curves_free(KwCurves *curves);

#endif
