/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The injected faults that wait for a command or an interrupt to strike. */
#ifndef KEYWAY_CORE_STRIKE_H
#define KEYWAY_CORE_STRIKE_H

#include "model.h"

extern const char *const keyway_fault_names[KEYWAY_FAULT__MAX];

/* Whether @fault is one of them. The others take effect at once. */
bool keyway_strike_waits(KeywayFault fault);
/* @unseen commands are finished, but not as far as the host knows. */
void keyway_strike_count(KeywayCard *card, KeywayFault fault, unsigned unseen);

/* Returns the fault that is to strike @command, if any, and disarms it. */
KeywayFault keyway_strike_claim(KeywayCard *card,
                                const struct kw_command *command);
/* Runs a job that has claimed a fault. */
void keyway_strike_command(KeywayWorker *worker, KeywayJob *job);
/* Notes an interrupt that is lost. */
void keyway_strike_interrupt(KeywayCard *card, unsigned vector);

#endif
