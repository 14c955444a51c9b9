/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters, in Prometheus's text format. */
#ifndef KEYWAYD_METRICS_H
#define KEYWAYD_METRICS_H

#include "options.h"

/* Replaces the file in one step, if the settings name one. */
void metrics_write(const Options *options, KeywayCard *card);

#endif
