/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread for the periodic reports, so that a slow disk holds up no order. */
#ifndef KEYWAYD_REPORTER_H
#define KEYWAYD_REPORTER_H

#include "options.h"

/* Once the ledger is open. */
void reporter_begin(const Options *options, KeywayCard *card);
/* Waits for a last report. */
void reporter_end(void);

#endif
