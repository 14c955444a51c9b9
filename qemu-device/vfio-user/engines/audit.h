/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The audit log: a JSON object on each line. */
#ifndef KEYWAYD_AUDIT_H
#define KEYWAYD_AUDIT_H

#include "../../engine/warden.h"
#include "options.h"

/* @vault may be NULL. Ends the process if the file cannot be opened. */
void audit_open(const Options *options, const KwVault *vault);

/* These need the ledger, and may wait for the log. */
void audit_start(void);
void audit_note(const struct kw_operation_info *operation,
                enum kw_status status, const KwKeyFacts *facts);
/* Writes what has been counted since the last call. */
void audit_report(void);

#endif
