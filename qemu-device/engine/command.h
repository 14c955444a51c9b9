/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the commands of both classes work with. */
#ifndef KEYWAY_ENGINE_COMMAND_H
#define KEYWAY_ENGINE_COMMAND_H

#include <endian.h>

#include "alg/aes.h"
#include "key.h"

/* The largest key, and the largest src or dst, in bytes. */
#define KW_BULK_KEY_LIMIT (sizeof(struct kw_key_header) + KW_AES_BLOB_BYTES)

#define KW_BULK_BUFFER_LIMIT   KW_MAX_BULK_BYTES
#define KW_PUBKEY_KEY_LIMIT    8192
#define KW_PUBKEY_BUFFER_LIMIT 65536

/* For fault injection: where a command that has a backup stops short. */
typedef enum KwDeath {
    KW_DEATH_NONE,
    KW_DEATH_MID_BACKUP,
    KW_DEATH_MID_WRITE,
} KwDeath;

typedef struct KwOutcome {
    struct kw_completion completion; /* little-endian, with phase 0 */
    bool used_rsa_private_key;
    bool loaded_bulk_key;
    bool died; /* as KwDeath asked; the completion must not be posted */
} KwOutcome;

/* Runs one command at a time. */
typedef struct KwEngine {
    enum kw_class class;
    uint32_t caps;
    bool limits_1_1; /* set it to take only what every card does */
    KwKeyCache *cache;
    const KwVault *vault;
    KwMemory *memory;
    void *scratch;     /* room for the largest command, mostly never touched */
    KwKeyTypes *types; /* public key */
    KwBuffer src, dst, backup;
} KwEngine;

static inline bool kw_buffers_within(const struct kw_command *command,
                                     size_t limit)
{
    return le32toh(command->src.length) <= limit &&
           le32toh(command->dst.length) <= limit &&
           le16toh(command->src.segments) <= KW_MAX_SEGMENTS &&
           le16toh(command->dst.segments) <= KW_MAX_SEGMENTS;
}

#endif
