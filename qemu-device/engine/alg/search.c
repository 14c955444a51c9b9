/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The search for RSA keys. It can take seconds, which no command may, and a
 * search that is cut short loses all its work. So it has a thread of its own,
 * and what it finds is kept for the next command that asks for that size.
 */
#include <openssl/rsa.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "../base/stack.h"
#include "search.h"

#define WAIT_NS       250000000
#define NS_PER_SECOND 1000000000
#define SIZES         ((KW_RSA_MAX_BITS - KW_RSA_MIN_BITS) / 8 + 1)

struct KwSearch {
    atomic_bool cancelled;
    pthread_mutex_t lock; /* the rest */
    pthread_cond_t ended;
    pthread_t thread;
    bool joinable;
    unsigned bits; /* of the running search, and constant until it ends; or 0 */
    EVP_PKEY *found[SIZES];
};

static EVP_PKEY **place_for(KwSearch *search, unsigned bits)
{
    return &search->found[(bits - KW_RSA_MIN_BITS) / 8];
}

static int still_wanted(EVP_PKEY_CTX *ctx)
{
    const KwSearch *search = EVP_PKEY_CTX_get_app_data(ctx);

    return !search->cancelled;
}

static void *search_thread(void *opaque)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    KwSearch *search = opaque;
    EVP_PKEY *key = NULL;

    if (ctx && EVP_PKEY_keygen_init(ctx) > 0 &&
        EVP_PKEY_CTX_set_rsa_keygen_bits(ctx, (int)search->bits) > 0) {
        EVP_PKEY_CTX_set_app_data(ctx, search);
        EVP_PKEY_CTX_set_cb(ctx, still_wanted);
        /* It gives up now and then, and then the next command starts again. */
        EVP_PKEY_generate(ctx, &key);
    }
    EVP_PKEY_CTX_free(ctx);
    kw_wipe_stack();

    pthread_mutex_lock(&search->lock);
    *place_for(search, search->bits) = key;
    search->bits = 0;
    pthread_cond_broadcast(&search->ended);
    pthread_mutex_unlock(&search->lock);
    return NULL;
}

/* Under the lock, with no search running. */
static bool start(KwSearch *search, unsigned bits)
{
    if (search->joinable) {
        pthread_join(search->thread, NULL);
    }
    search->bits = bits;
    search->joinable = !pthread_create(&search->thread, NULL, search_thread,
                                       search);
    if (!search->joinable) {
        search->bits = 0;
    }
    return search->joinable;
}

enum kw_status kw_search_take(KwSearch *search, unsigned bits, EVP_PKEY **key)
{
    EVP_PKEY **place = place_for(search, bits);
    struct timespec deadline;
    bool waiting = true;

    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += WAIT_NS;
    deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
    deadline.tv_nsec %= NS_PER_SECOND;

    pthread_mutex_lock(&search->lock);
    while (!*place && waiting) {
        /* Without a thread there is no key yet, and the host asks again. */
        waiting = (search->bits || start(search, bits)) &&
                  !pthread_cond_clockwait(&search->ended, &search->lock,
                                          CLOCK_MONOTONIC, &deadline);
    }
    *key = *place;
    *place = NULL;
    pthread_mutex_unlock(&search->lock);
    return *key ? KW_STATUS_OK : KW_STATUS_UNFINISHED;
}

KwSearch *kw_search_new(void)
{
    KwSearch *search = calloc(1, sizeof(*search));

    if (search) {
        pthread_mutex_init(&search->lock, NULL);
        pthread_cond_init(&search->ended, NULL);
    }
    return search;
}

void kw_search_free(KwSearch *search)
{
    if (!search) {
        return;
    }
    search->cancelled = true;
    if (search->joinable) {
        pthread_join(search->thread, NULL);
    }
    for (unsigned i = 0; i < SIZES; i++) {
        EVP_PKEY_free(search->found[i]);
    }
    pthread_cond_destroy(&search->ended);
    pthread_mutex_destroy(&search->lock);
    free(search);
}
