/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A card's life. */
#include <stdio.h>
#include <stdlib.h>

#include "card.h"
#include "control.h"
#include "fault.h"
#include "port.h"

#define MAX_RSA_RATE   1000000
#define MAX_LATENCY_US 10000000

KeywaySettings keyway_default_settings(void)
{
    return (KeywaySettings){
        .engine_count = KEYWAY_DEFAULT_ENGINES,
        .queue_depth = KEYWAY_DEFAULT_QUEUE_DEPTH,
        .queue_pairs = KEYWAY_DEFAULT_QUEUE_PAIRS,
        .caps = kw_engine_known_caps(),
        .cached_keys = KW_CACHE_KEYS,
    };
}

void keyway_card_init(KeywayCard *card, const KeywayHost *host)
{
    *card = (KeywayCard){ .host = host, .settings = keyway_default_settings() };
    pthread_mutex_init(&card->change_lock, NULL);
    pthread_cond_init(&card->changed, NULL);
    pthread_mutex_init(&card->delays.lock, NULL);
    pthread_cond_init(&card->delays.added, NULL);
    for (int i = 0; i < KW_CLASSES; i++) {
        card->engines[i].card = card;
        card->engines[i].class_id = i;
        pthread_mutex_init(&card->engines[i].lock, NULL);
        pthread_cond_init(&card->engines[i].kicked, NULL);
    }
}

static bool check_settings(const KeywaySettings *settings, char *problem,
                           size_t size)
{
    const struct {
        const char *name;
        uint32_t value, min, max;
    } ranges[] = {
        { "engines", settings->engine_count, 1, KEYWAY_MAX_ENGINES },
        { "queue-depth", settings->queue_depth, KW_MIN_QUEUE_DEPTH,
          KW_MAX_QUEUE_DEPTH },
        { "queue-pairs", settings->queue_pairs, KW_MIN_QUEUE_PAIRS,
          KW_MAX_QUEUE_PAIRS },
        { "rsa-rate", settings->rsa_rate, 0, MAX_RSA_RATE },
        { "latency-us", settings->latency_us, 0, MAX_LATENCY_US },
    };

    kw_for_each(range, ranges) {
        if (range->value < range->min || range->value > range->max) {
            snprintf(problem, size, "%s must be from %u to %u, not %u",
                     range->name, range->min, range->max, range->value);
            return false;
        }
    }
    if (!keyway_is_depth(settings->queue_depth, KW_MAX_QUEUE_DEPTH)) {
        snprintf(problem, size, "queue-depth must be a power of two, not %u",
                 settings->queue_depth);
        return false;
    }
    if (settings->caps & ~kw_engine_known_caps()) {
        snprintf(problem, size, "caps must be a subset of 0x%x, not 0x%x",
                 kw_engine_known_caps(), settings->caps);
        return false;
    }
    return true;
}

static KeywayWorker *add_worker(KeywayCard *card, const char *name)
{
    KeywayWorker *worker = &card->workers[card->worker_count++];

    keyway_port_init(&worker->port, card);
    worker->name = name;
    return worker;
}

static bool add_engines(KeywayCard *card, enum kw_class class_id,
                        const char *name)
{
    KeywayEngines *engines = &card->engines[class_id];

    engines->cache = kw_cache_new(card->settings.cached_keys);
    for (unsigned i = 0; engines->cache && i < card->settings.engine_count;
         i++) {
        KeywayWorker *worker = add_worker(card, name);

        worker->engines = engines;
        worker->engine = kw_engine_new(class_id, card->caps, engines->cache,
                                       card->vault, &worker->port.memory);
        if (!worker->engine) {
            return false;
        }
        worker->engine->limits_1_1 = card->settings.claim_1_1;
    }
    return engines->cache;
}

bool keyway_card_prepare(KeywayCard *card, char *problem, size_t size)
{
    const KeywaySettings *settings = &card->settings;

    if (!check_settings(settings, problem, size)) {
        return false;
    }
    if (card->vault) {
        card->vault->previous_serves = settings->previous_serves &&
                                       !settings->claim_1_1;
    }
    card->caps = settings->caps & kw_engine_available_caps();
    card->queues = calloc(settings->queue_pairs, sizeof(*card->queues));
    card->workers = calloc(KW_CLASSES * settings->engine_count + 1,
                           sizeof(*card->workers));
    if (!card->queues || !card->workers ||
        !add_engines(card, KW_CLASS_BULK, "keyway-bulk") ||
        !add_engines(card, KW_CLASS_PUBKEY, "keyway-pubkey")) {
        snprintf(problem, size, "cannot create the engines: out of memory");
        return false;
    }
    if (settings->latency_us) {
        add_worker(card, "keyway-delay");
    }
    return true;
}

void keyway_card_destroy(KeywayCard *card)
{
    for (unsigned i = 0; i < card->worker_count; i++) {
        kw_engine_free(card->workers[i].engine);
        pthread_mutex_destroy(&card->workers[i].port.gate);
    }
    for (int i = 0; i < KW_CLASSES; i++) {
        kw_cache_free(card->engines[i].cache);
        pthread_cond_destroy(&card->engines[i].kicked);
        pthread_mutex_destroy(&card->engines[i].lock);
    }
    pthread_cond_destroy(&card->delays.added);
    pthread_mutex_destroy(&card->delays.lock);
    pthread_cond_destroy(&card->changed);
    pthread_mutex_destroy(&card->change_lock);
    kw_vault_free(card->vault);
    free(card->workers);
    free(card->queues);
}

void keyway_reset(KeywayCard *card)
{
    keyway_wipe(card);
    if (card->fault != KEYWAY_FAULT_NONE && !card->vanished) {
        keyway_fault_inject(card, card->fault_sticky ? card->fault :
                                                       KEYWAY_FAULT_NONE);
    }
}

uint64_t keyway_cached_keys(KeywayCard *card)
{
    uint64_t count = 0;

    for (int i = 0; i < KW_CLASSES; i++) {
        if (card->engines[i].cache) {
            count += kw_cache_count(card->engines[i].cache);
        }
    }
    return count;
}
