/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engines' side of the key cache. */
#ifndef KEYWAY_ENGINE_CACHE_H
#define KEYWAY_ENGINE_CACHE_H

#include "../engine.h"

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
KwSlot *kw_cache_borrow(KwKeyCache *cache, uint64_t tag, uint8_t algorithm,
                        uint16_t length);
void kw_cache_return(KwKeyCache *cache, KwSlot *slot);

/* Waits until the keys that kw_cache_forget() found in use are wiped. */
void kw_cache_wait_forgotten(KwKeyCache *cache);

#endif
