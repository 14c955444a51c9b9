/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The audit log: a JSON object on each line. */
#include <err.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "audit.h"
#include "describe.h"
#include "ledger.h"
#include "revoked.h"

static const Options *settings;
static uint64_t master, previous_master;
static int log_fd = STDOUT_FILENO;

void audit_open(const Options *options, const KwVault *vault)
{
    settings = options;
    master = vault ? vault->master.fingerprint : 0;
    previous_master = vault ? vault->previous.fingerprint : 0;
    if (options->audit_log) {
        log_fd = open(options->audit_log,
                      O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
    }
    if (log_fd < 0) {
        err(EXIT_FAILURE, "%s", options->audit_log);
    }
}

static json_object *begin_line(const char *event)
{
    json_object *line = json_object_new_object();

    add_text(line, "time", time_word(time(NULL)).text);
    add_text(line, "card", settings->name);
    add_text(line, "event", event);
    return line;
}

/* In one write, so that lines never mix. Frees @line. */
static bool end_line(json_object *line)
{
    static atomic_bool failing, torn;
    size_t length = 0;
    const char *text = json_object_to_json_string_length(line,
                                                         JSON_C_TO_STRING_PLAIN,
                                                         &length);
    /* A full disk can take part of a line. */
    struct iovec parts[] = { { (char *)"\n", torn },
                             { (char *)text, length },
                             { (char *)"\n", 1 } };
    ssize_t done = line && text ? writev(log_fd, parts, KW_ROWS(parts)) : -1;
    bool ok = done == (ssize_t)(parts[0].iov_len + length + 1);

    if (done > 0) {
        torn = !ok;
    }
    if (!atomic_exchange(&failing, !ok) && !ok) {
        warn("cannot write the audit log; counting the lines that are lost");
    }
    json_object_put(line);
    return ok;
}

void audit_start(void)
{
    json_object *line = begin_line("start");

    add_text(line, "master_key", master_word(master).text);
    add_text(line, "previous_master_key", master_word(previous_master).text);
    add_count(line, "revoked_keys", revoked_count());
    add_text(line, "allow_import", settings->allow_import ? "on" : "off");
    end_line(line);
}

static void log_event(Event event, const struct kw_operation_info *operation,
                      const char *reason, const KwKeyFacts *facts)
{
    json_object *line;
    bool logged;

    ledger_lock()->events[event].total++;
    logged = ledger_take_allowance(event);
    ledger_unlock();
    if (logged) {
        line = begin_line(event_names[event]);
        if (reason) {
            add_text(line, "reason", reason);
            add_text(line, "operation", operation_word(operation->operation));
        }
        if (facts) {
            add_key(line, facts);
        }
        if (!reason) {
            add_text(line, "sealed_under", master_word(master).text);
        }
        logged = end_line(line);
    }
    if (!logged) {
        ledger_lock()->events[event].suppressed.total++;
        ledger_unlock();
    }
}

static void count(const KwKeyFacts *facts, bool refused)
{
    Ledger *ledger = ledger_lock();
    KeyAccount *account = ledger_account(facts);

    if (account) {
        (refused ? &account->refusals : &account->uses)->total++;
    } else if (!refused) {
        ledger->unlisted_uses.total++;
    }
    ledger_unlock();
}

void audit_note(const struct kw_operation_info *operation,
                enum kw_status status, const KwKeyFacts *facts)
{
    static const Event blob_events[KW_OPERATIONS] = {
        [KW_GENERATE_SEALED] = EVENT_GENERATE,
        [KW_SEAL] = EVENT_IMPORT,
        [KW_RESEAL] = EVENT_RESEAL,
    };
    const char *reason = refusal_reason(status);

    /* A decryption that fails has used the key all the same. */
    if (facts && (reason || operation->use)) {
        count(facts, reason);
    }
    if (reason) {
        log_event(EVENT_REFUSAL, operation, reason, facts);
    } else if (!status && operation->traits & KW_MAKES_BLOB) {
        log_event(blob_events[operation->operation], operation, NULL, facts);
    }
}

static bool log_uses(const KeyAccount *account)
{
    json_object *line = begin_line(event_names[EVENT_USES]);

    add_text(line, "public_key_sha256",
             fingerprint_word(account->fingerprint).text);
    add_text(line, "master_key", master_word(account->master).text);
    add_count(line, "count", unreported(account->uses));
    add_count(line, "refused", unreported(account->refusals));
    return end_line(line);
}

/* Goes on from where the last report ran out of lines. No count is lost. */
static void report_uses(void)
{
    Ledger *ledger = ledger_lock();

    for (size_t i = 0; i < LEDGER_KEYS; i++) {
        KeyAccount *account = &ledger->keys[ledger->next_to_report];
        KeyAccount seen = *account;

        if (unreported(seen.uses) || unreported(seen.refusals)) {
            bool written = ledger_take_allowance(EVENT_USES);

            /* An account keeps its place until all of it is reported. */
            ledger_unlock();
            written = written && log_uses(&seen);
            ledger_lock();
            if (!written) {
                break;
            }
            account->uses.reported = seen.uses.total;
            account->refusals.reported = seen.refusals.total;
        }
        ledger->next_to_report = (ledger->next_to_report + 1) % LEDGER_KEYS;
    }
    ledger_unlock();
}

static void report_suppressed(Count *count, const char *kind)
{
    json_object *line;
    Count seen;

    ledger_lock();
    seen = *count;
    ledger_unlock();
    if (!unreported(seen)) {
        return;
    }
    line = begin_line("suppressed");
    add_text(line, "kind", kind);
    add_count(line, "count", unreported(seen));
    if (end_line(line)) {
        ledger_lock();
        count->reported = seen.total;
        ledger_unlock();
    }
}

void audit_report(void)
{
    Ledger *ledger = ledger_lock();

    ledger_unlock();
    report_uses();
    for (Event event = 0; event < EVENT_USES; event++) {
        report_suppressed(&ledger->events[event].suppressed,
                          event_names[event]);
    }
    report_suppressed(&ledger->unlisted_uses, event_names[EVENT_USES]);
}
