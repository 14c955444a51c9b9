/* SPDX-License-Identifier: BSD-2-Clause */
/* The final report. */
#ifndef SOAK_REPORT_H
#define SOAK_REPORT_H

#include "results.h"

void report_text(const char *target, const struct results *results);
void report_json(const char *target, const struct results *results);

#endif
