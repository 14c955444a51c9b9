/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters, in Prometheus's text format. */
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "../../core/card.h"
#include "describe.h"
#include "ledger.h"
#include "metrics.h"

static const char *const class_names[KW_CLASSES] = { "bulk", "pubkey" };

/* Only the thread that reports comes here. */
static FILE *out;
static const char *card_name, *metric;
static Ledger counts;

static void begin(const char *name, const char *type, const char *help)
{
    metric = name;
    fprintf(out, "# HELP keywayd_%s %s.\n# TYPE keywayd_%s %s\n", name, help,
            name, type);
}

/* @label may be NULL. */
static void sample(const char *label, const char *text, double value)
{
    fprintf(out, "keywayd_%s{card=\"%s\"", metric, card_name);
    if (label) {
        fprintf(out, ",%s=\"%s\"", label, text);
    }
    fprintf(out, "} %.15g\n", value);
}

static void print_engines(KeywayCard *card)
{
    double completed[KW_CLASSES], busy_ns[KW_CLASSES];

    for (int i = 0; i < KW_CLASSES; i++) {
        KeywayEngines *engines = &card->engines[i];

        pthread_mutex_lock(&engines->lock);
        completed[i] = engines->earlier_completed + engines->completed;
        busy_ns[i] = engines->earlier_busy_ns + engines->busy_ns;
        pthread_mutex_unlock(&engines->lock);
    }
    begin("commands_total", "counter", "Commands that the engines completed");
    for (int i = 0; i < KW_CLASSES; i++) {
        sample("class", class_names[i], completed[i]);
    }
    begin("busy_seconds_total", "counter", "Time that the engines worked");
    for (int i = 0; i < KW_CLASSES; i++) {
        sample("class", class_names[i], busy_ns[i] / KEYWAY_SECOND);
    }
    begin("cached_keys", "gauge", "Keys that the engines hold ready");
    sample(NULL, NULL, keyway_cached_keys(card));
    begin("engine_starts_total", "counter", "Starts, reloads and restarts");
    sample(NULL, NULL, counts.starts);
}

static void print_keys(void)
{
    begin("events_total", "counter", "Keys sealed, and commands refused");
    for (Event event = 0; event < EVENT_USES; event++) {
        sample("event", event_names[event], counts.events[event].total);
    }
    begin("suppressed_total", "counter", "Events that the audit log lacks");
    for (Event event = 0; event < EVENT_USES; event++) {
        sample("event", event_names[event],
               counts.events[event].suppressed.total);
    }
    sample("event", event_names[EVENT_USES], counts.unlisted_uses.total);

    begin("key_uses_total", "counter", "Private operations of a sealed key");
    kw_for_each(account, counts.keys) {
        if (account->uses.total) {
            fprintf(out,
                    "keywayd_%s{card=\"%s\",public_key_sha256=\"%s\","
                    "master_key=\"%s\"} %" PRIu64 "\n",
                    metric, card_name,
                    fingerprint_word(account->fingerprint).text,
                    master_word(account->master).text, account->uses.total);
        }
    }
}

static bool replace_file(const char *path, KeywayCard *card)
{
    char draft[PATH_MAX + sizeof(".new")];
    bool written;

    snprintf(draft, sizeof(draft), "%s.new", path);
    unlink(draft);
    out = fopen(draft, "wxe");
    if (!out) {
        return false;
    }
    print_engines(card);
    print_keys();
    written = !ferror(out);
    return !fclose(out) && written && !rename(draft, path);
}

void metrics_write(const Options *options, KeywayCard *card)
{
    static bool failing;
    bool failed;

    if (!options->metrics) {
        return;
    }
    card_name = options->name;
    counts = *ledger_lock();
    ledger_unlock();
    failed = !replace_file(options->metrics, card);
    if (failed && !failing) {
        warn("cannot write %s", options->metrics);
    }
    failing = failed;
}
