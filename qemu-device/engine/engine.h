/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Keyway engine: checks one command, moves its data and computes its
 * result. It knows nothing of QEMU or rings. To use it elsewhere,
 * compile every C file here and link with libcrypto and pthreads.
 */
#ifndef KEYWAY_ENGINE_H
#define KEYWAY_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/keyway_card.h"

#define KW_ENGINE_CAPS ((KW_CAP_DH << 1) - 1)
#define KW_CACHE_KEYS  4096

#define KW_MASTER_KEY_BYTES 32

/*
 * The host's memory. The engine maps everything that a command needs before
 * its first write, so a command whose map() or acquire() failed has changed
 * nothing and may be run again.
 */
typedef struct KwMemory KwMemory;
struct KwMemory {
    /*
     * Returns a pointer to bus address @addr, or NULL if it is out of reach.
     * May shorten *@length, but not to 0. The pointer is good until release()
     * or the end of the command.
     */
    void *(*map)(KwMemory *memory, uint64_t addr, size_t *length, bool write);
    /* Optional. Reports a write through pointers from map(). */
    void (*written)(KwMemory *memory, void *start, size_t length);
    /*
     * Optional, as a pair. They bracket slow work, which touches no host
     * memory. If acquire() fails, the command's outcome means nothing.
     */
    void (*release)(KwMemory *memory);
    bool (*acquire)(KwMemory *memory);
};

/* For fault injection: where a command that has a backup stops short. */
typedef enum KwDeath {
    KW_DEATH_NONE,
    KW_DEATH_MID_BACKUP,
    KW_DEATH_MID_WRITE,
} KwDeath;

typedef struct KwOutcome {
    struct kw_completion completion; /* little-endian, with phase 0 */
    bool used_rsa_private_key;
    bool died; /* as KwDeath asked; the completion must not be posted */
} KwOutcome;

/* Prepared keys by tag, shared by the engines of one class. Thread-safe. */
typedef struct KwKeyCache KwKeyCache;

KwKeyCache *kw_cache_new(void);
void kw_cache_free(KwKeyCache *cache);
size_t kw_cache_count(KwKeyCache *cache);

/*
 * Wipes the key with @tag, or all keys for tag 0. Never waits: returns false
 * if a key is in use, and then it is wiped as soon as its computation ends.
 */
bool kw_cache_forget(KwKeyCache *cache, uint64_t tag);

/*
 * A card's master keys, shared by its engines; NULL stands for none. It has a
 * thread while it searches for an RSA key, which freeing it cuts short.
 */
typedef struct KwVault KwVault;

/* Copies the keys. @previous may be NULL. */
KwVault *kw_vault_new(const uint8_t *master, const uint8_t *previous);
void kw_vault_free(KwVault *vault);
uint64_t kw_vault_fingerprint(const KwVault *vault, bool previous);

/* Runs one command at a time. The constructors return NULL on failure. */
typedef struct KwEngine KwEngine;

KwEngine *kw_engine_new(enum kw_class class, uint32_t caps, KwKeyCache *cache,
                        const KwVault *vault, KwMemory *memory);
void kw_engine_free(KwEngine *engine);

/* @command may hold any bytes, but must not change during the call. */
void kw_engine_execute(KwEngine *engine, const struct kw_command *command,
                       KwDeath death, KwOutcome *outcome);

#endif
