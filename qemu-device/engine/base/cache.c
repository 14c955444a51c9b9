/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prepared keys by tag; the least recently used makes room. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "cache.h"

#define BUCKET_BITS 12

typedef struct Entry {
    KwSlot slot;
    uint64_t tag;
    uint16_t length;
    uint16_t algorithm;
    bool borrowed;
    bool forgotten; /* while borrowed; no longer in the lists */
    LIST_ENTRY(Entry) bucket;
    TAILQ_ENTRY(Entry) age;
} Entry;

struct KwKeyCache {
    pthread_mutex_t lock; /* everything here, and entries but for their slot */
    pthread_cond_t wiped;
    size_t capacity;
    size_t listed;
    size_t forgotten;
    TAILQ_HEAD(, Entry) oldest_first;
    LIST_HEAD(, Entry) buckets[1 << BUCKET_BITS];
};

static size_t bucket_of(uint64_t tag)
{
    return (tag * 0x9e3779b97f4a7c15ULL) >> (64 - BUCKET_BITS);
}

static void destroy_entry(Entry *entry)
{
    if (entry->slot.key) {
        entry->slot.key->destroy(entry->slot.key);
    }
    free(entry);
}

static void drop_entry(KwKeyCache *cache, Entry *entry)
{
    LIST_REMOVE(entry, bucket);
    TAILQ_REMOVE(&cache->oldest_first, entry, age);
    cache->listed--;
    if (entry->borrowed) {
        entry->forgotten = true;
        cache->forgotten++;
    } else {
        destroy_entry(entry);
    }
}

static Entry *find_idle_entry(KwKeyCache *cache, uint64_t tag)
{
    Entry *entry;

    LIST_FOREACH(entry, &cache->buckets[bucket_of(tag)], bucket) {
        if (entry->tag == tag && !entry->borrowed) {
            break;
        }
    }
    return entry;
}

/* Listed while empty, so that a forget during the preparation finds it. */
static Entry *add_entry(KwKeyCache *cache, uint64_t tag)
{
    Entry *entry = calloc(1, sizeof(*entry));

    if (!entry) {
        return NULL;
    }
    if (cache->listed == cache->capacity) {
        drop_entry(cache, TAILQ_FIRST(&cache->oldest_first));
    }
    entry->tag = tag;
    LIST_INSERT_HEAD(&cache->buckets[bucket_of(tag)], entry, bucket);
    TAILQ_INSERT_TAIL(&cache->oldest_first, entry, age);
    cache->listed++;
    return entry;
}

KwSlot *kw_cache_borrow(KwKeyCache *cache, uint64_t tag, uint16_t algorithm,
                        uint16_t length)
{
    Entry *entry;

    if (!tag) {
        entry = calloc(1, sizeof(*entry));
        return (KwSlot *)entry;
    }

    pthread_mutex_lock(&cache->lock);
    entry = find_idle_entry(cache, tag);
    if (entry && (entry->algorithm != algorithm || entry->length != length)) {
        drop_entry(cache, entry);
        entry = NULL;
    }
    if (entry) {
        TAILQ_REMOVE(&cache->oldest_first, entry, age);
        TAILQ_INSERT_TAIL(&cache->oldest_first, entry, age);
    } else {
        entry = add_entry(cache, tag);
    }
    if (entry) {
        entry->algorithm = algorithm;
        entry->length = length;
        entry->borrowed = true;
    }
    pthread_mutex_unlock(&cache->lock);
    return (KwSlot *)entry;
}

void kw_cache_return(KwKeyCache *cache, KwSlot *slot)
{
    Entry *entry = (Entry *)slot;

    if (!entry->tag) {
        destroy_entry(entry);
        return;
    }

    pthread_mutex_lock(&cache->lock);
    entry->borrowed = false;
    if (entry->forgotten) {
        destroy_entry(entry);
        cache->forgotten--;
        pthread_cond_broadcast(&cache->wiped);
    } else if (!slot->key) {
        drop_entry(cache, entry);
    }
    pthread_mutex_unlock(&cache->lock);
}

bool kw_cache_forget(KwKeyCache *cache, uint64_t tag)
{
    Entry *entry, *next;
    bool all_wiped;

    pthread_mutex_lock(&cache->lock);
    entry = tag ? LIST_FIRST(&cache->buckets[bucket_of(tag)]) :
                  TAILQ_FIRST(&cache->oldest_first);
    for (; entry; entry = next) {
        next = tag ? LIST_NEXT(entry, bucket) : TAILQ_NEXT(entry, age);
        if (!tag || entry->tag == tag) {
            drop_entry(cache, entry);
        }
    }
    all_wiped = !cache->forgotten;
    pthread_mutex_unlock(&cache->lock);
    return all_wiped;
}

void kw_cache_wait_forgotten(KwKeyCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    while (cache->forgotten) {
        pthread_cond_wait(&cache->wiped, &cache->lock);
    }
    pthread_mutex_unlock(&cache->lock);
}

size_t kw_cache_count(KwKeyCache *cache)
{
    size_t count;

    pthread_mutex_lock(&cache->lock);
    count = cache->listed + cache->forgotten;
    pthread_mutex_unlock(&cache->lock);
    return count;
}

KwKeyCache *kw_cache_new(size_t capacity)
{
    KwKeyCache *cache = calloc(1, sizeof(*cache));

    if (cache) {
        cache->capacity = capacity;
        pthread_mutex_init(&cache->lock, NULL);
        pthread_cond_init(&cache->wiped, NULL);
        TAILQ_INIT(&cache->oldest_first);
    }
    return cache;
}

void kw_cache_free(KwKeyCache *cache)
{
    if (cache) {
        kw_cache_forget(cache, 0);
        pthread_cond_destroy(&cache->wiped);
        pthread_mutex_destroy(&cache->lock);
        free(cache);
    }
}
