/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef LIBKEYWAY_CONTEXT_H
#define LIBKEYWAY_CONTEXT_H

#include "keyway.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* A number that differs from that of every process from which this one was forked. */
unsigned long kw_generation(struct keyway *keyway);

#endif /* LIBKEYWAY_CONTEXT_H */
