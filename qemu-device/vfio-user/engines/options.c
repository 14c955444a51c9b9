/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line and the configuration file, which share their names. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../../core/card.h"
#include "options.h"

#define MAX_CONFIG_BYTES 65536
#define NAME_CHARACTERS \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

static Options options = {
    .name = "keyway",
    .fault = "none",
    .memory_limit_mib = 512,
    .report_seconds = 10,
    .allow_import = true,
};

/* Each has one of text, number and flag. */
static const struct Setting {
    const char *name, *value, *help;
    const char **text;
    uint32_t *number;
    bool *flag;
} settings[] = {
    { "socket", "PATH", "where to wait for QEMU", .text = &options.socket },
    { "name", "NAME", "of the card, in the audit log and the metrics",
      .text = &options.name },
    { "master-key", "FILE", "32 bytes, to seal keys under",
      .text = &options.master_key },
    { "previous-master-key", "FILE", "the one before, while it exists",
      .text = &options.previous_master_key },
    { "previous-serves", "on|off", "use its keys, not only reseal them (on)",
      .flag = &options.card.previous_serves },
    { "revoked", "FILE", "fingerprints of keys to refuse, one to a line",
      .text = &options.revoked },
    { "allow-import", "on|off", "seal keys that the guest gives (on)",
      .flag = &options.allow_import },
    { "audit-log", "FILE", "add to this, not to standard output",
      .text = &options.audit_log },
    { "metrics", "FILE", "keep counters here, for Prometheus",
      .text = &options.metrics },
    { "report-seconds", "N", "between counts of uses, and metrics (10)",
      .number = &options.report_seconds },
    { "memory-limit", "MIB", "for the engines (512)",
      .number = &options.memory_limit_mib },
    { "rsa-rate", "N", "most private RSA operations a second (no limit)",
      .number = &options.card.rsa_rate },
    { "engines", "N", "of each class (1)",
      .number = &options.card.engine_count },
    { "queue-pairs", "N", "(32)", .number = &options.card.queue_pairs },
    { "queue-depth", "N", "(256)", .number = &options.card.queue_depth },
    { "caps", "MASK", "the algorithms to offer (all)",
      .number = &options.card.caps },
    { "latency-us", "N", "for tests: delay each answer",
      .number = &options.card.latency_us },
    { "claim-1-1", "on|off", "for tests: act as interface 1.1",
      .flag = &options.card.claim_1_1 },
    { "fault", "NAME", "for tests: a fault to start with",
      .text = &options.fault },
    { "fault-sticky", "on|off", "for tests: it outlasts a reset",
      .flag = &options.fault_sticky },
};

#define SETTINGS KW_ROWS(settings)

/* The command line overrides the file. */
static bool given[SETTINGS];

static void show_help(void)
{
    puts(
        "Usage: keywayd [--config FILE] [--SETTING VALUE]... [--dry-run | --check KEY]\n\n"
        "Serves one Keyway card to QEMU's vfio-user-pci. SIGHUP reloads it.\n\n"
        "  --config FILE               lines of the form 'SETTING = VALUE'\n"
        "  --dry-run                   only check the settings and their files\n"
        "  --check KEY                 only say what a sealed key's file holds\n\n"
        "Settings:");
    kw_for_each(setting, settings) {
        printf("  --%s %-*s %s\n", setting->name,
               24 - (int)strlen(setting->name), setting->value, setting->help);
    }
}

static bool parse_number(const char *text, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(text, &end,
                                        strncmp(text, "0x", 2) ? 10 : 16);

    *number = value;
    return isdigit((unsigned char)*text) && !*end && value <= UINT32_MAX;
}

/* The words that QEMU takes. */
static bool parse_flag(const char *text, bool *flag)
{
    static const char *const words[] = { "off", "on",    "no",
                                         "yes", "false", "true" };

    kw_for_each(word, words) {
        if (!strcmp(text, *word)) {
            *flag = (word - words) % 2;
            return true;
        }
    }
    return false;
}

static void set(const struct Setting *setting, const char *value)
{
    if (setting->text) {
        *setting->text = value;
    } else if (setting->number && !parse_number(value, setting->number)) {
        errx(EXIT_USAGE, "%s takes a whole number, not '%s'", setting->name,
             value);
    } else if (setting->flag && !parse_flag(value, setting->flag)) {
        errx(EXIT_USAGE, "%s takes on or off, not '%s'", setting->name, value);
    }
}

static int take_line(void *unused, const char *section, const char *name,
                     const char *value)
{
    static char values[SETTINGS][PATH_MAX];

    for (size_t i = 0; i < SETTINGS && !*section; i++) {
        if (!strcmp(name, settings[i].name)) {
            snprintf(values[i], sizeof(values[i]), "%s", value);
            if (!given[i]) {
                set(&settings[i], values[i]);
            }
            return true;
        }
    }
    return false;
}

/* Whole, because the parser would pass over a NUL, and so over UTF-16. */
static void read_config(const char *path)
{
    static char text[MAX_CONFIG_BYTES + 1];
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, sizeof(text), file) : 0;
    int bad_line;

    if (!file || ferror(file)) {
        err(EXIT_FAILURE, "%s", path);
    }
    fclose(file);
    if (length > MAX_CONFIG_BYTES || strlen(text) != length) {
        errx(EXIT_USAGE, "%s must be UTF-8 text of at most %d bytes", path,
             MAX_CONFIG_BYTES);
    }
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = (char *)"#;";
    ini_max_line = sizeof(text) + 2;
    bad_line = ini_parse_string(text, take_line, NULL);
    if (bad_line) {
        errx(EXIT_USAGE, "%s:%d: expected 'SETTING = VALUE'; see --help", path,
             bad_line);
    }
}

static void read_arguments(int argc, char **argv)
{
    struct option table[SETTINGS + 5] = {
        [SETTINGS] = { "config", required_argument, NULL, 'c' },
        { "check", required_argument, NULL, 'k' },
        { "dry-run", no_argument, NULL, 'n' },
        { "help", no_argument, NULL, 'h' },
    };
    int option, index;

    for (size_t i = 0; i < SETTINGS; i++) {
        /* Each has its own value, or getopt would not see an ambiguity. */
        table[i] = (struct option){ settings[i].name, required_argument, NULL,
                                    CHAR_MAX + 1 + (int)i };
    }
    while ((option = getopt_long(argc, argv, "h", table, &index)) != -1) {
        if (option > CHAR_MAX) {
            set(&settings[index], optarg);
            given[index] = true;
        } else if (option == 'c' || option == 'k') {
            *(option == 'c' ? &options.config : &options.check) = optarg;
        } else if (option == 'n') {
            options.dry_run = true;
        } else if (option == 'h') {
            show_help();
            exit(EXIT_SUCCESS);
        } else {
            exit(EXIT_USAGE);
        }
    }
    if (optind < argc) {
        errx(EXIT_USAGE, "unexpected '%s'; see --help", argv[optind]);
    }
}

/* systemd's credential stands in for a key that no setting names. */
static void find_credential(const char **path, const char *name)
{
    const char *folder = getenv("CREDENTIALS_DIRECTORY");
    struct stat status;
    char *credential;

    if (*path || !folder || asprintf(&credential, "%s/%s", folder, name) < 0) {
        return;
    }
    if (stat(credential, &status)) {
        free(credential);
    } else {
        *path = credential;
    }
}

const Options *options_read(int argc, char **argv)
{
    options.card = keyway_default_settings();
    options.card.previous_serves = true;
    read_arguments(argc, argv);
    if (options.config) {
        read_config(options.config);
    }
    find_credential(&options.master_key, "master-key");
    find_credential(&options.previous_master_key, "previous-master-key");

    /* An empty value undoes a setting. */
    kw_for_each(setting, settings) {
        if (setting->text && *setting->text && !**setting->text) {
            *setting->text = NULL;
        }
    }
    if (!options.socket && !options.check && !options.dry_run) {
        errx(EXIT_USAGE, "--socket is needed; see --help");
    }
    if (!options.name || strlen(options.name) > 64 ||
        options.name[strspn(options.name, NAME_CHARACTERS)]) {
        errx(EXIT_USAGE, "name takes 1 to 64 letters, digits and '._-'");
    }
    if (!options.report_seconds) {
        errx(EXIT_USAGE, "report-seconds must be at least 1");
    }
    return &options;
}
