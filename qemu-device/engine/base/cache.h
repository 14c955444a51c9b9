/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key cache. */
#ifndef KEYWAY_ENGINE_CACHE_H
#define KEYWAY_ENGINE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KW_CACHE_KEYS 4096 /* the usual capacity */

/* Prepared keys by tag, shared by the engines of one class. Thread-safe. */
typedef struct KwKeyCache KwKeyCache;

KwKeyCache *kw_cache_new(size_t capacity);
void kw_cache_free(KwKeyCache *cache);
size_t kw_cache_count(KwKeyCache *cache);

/*
 * Wipes the key with @tag, or all keys for tag 0. Never waits: returns false
 * if a key is in use, and then it is wiped as soon as its computation ends.
 */
bool kw_cache_forget(KwKeyCache *cache, uint64_t tag);

/* The first member of every prepared key. */
typedef struct KwKey KwKey;
struct KwKey {
    void (*destroy)(KwKey *key);
};

/*
 * libcrypto's contexts serve one thread at a time, so an engine borrows a slot
 * for itself, and engines that use one key at once each get a copy.
 */
typedef struct KwSlot {
    KwKey *key; /* NULL on a miss, for the borrower to fill in */
} KwSlot;

/* A key cached with another @algorithm or @length is a miss. */
KwSlot *kw_cache_borrow(KwKeyCache *cache, uint64_t tag, uint16_t algorithm,
                        uint16_t length);
void kw_cache_return(KwKeyCache *cache, KwSlot *slot);

/* Waits until the keys that kw_cache_forget() found in use are wiped. */
void kw_cache_wait_forgotten(KwKeyCache *cache);

#endif
