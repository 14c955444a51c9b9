/* SPDX-License-Identifier: BSD-2-Clause */
/* The event loop: when connections start, which of them are measured, and when it all ends. */
#ifndef SOAK_LOAD_H
#define SOAK_LOAD_H

#include "connection.h"

/* SIGINT and SIGTERM end it early. @results start as zeroes. */
void load_run(const struct options *options, const struct script *script, struct results *results);

#endif
