/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line and the configuration file. */
#ifndef KEYWAYD_OPTIONS_H
#define KEYWAYD_OPTIONS_H

#include "../../core/model.h"

#define EXIT_USAGE 2

typedef struct Options {
    const char *socket, *config, *name;
    const char *master_key, *previous_master_key, *revoked;
    const char *audit_log, *metrics, *check;
    const char *fault;
    KeywaySettings card;
    uint32_t memory_limit_mib, report_seconds;
    bool allow_import, fault_sticky, dry_run;
} Options;

/* Ends the process on a mistake. The result lasts as long as the process. */
const Options *options_read(int argc, char **argv);

#endif
