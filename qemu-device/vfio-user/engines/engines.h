/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that has the keys and runs the card. It can be killed at will. */
#ifndef KEYWAYD_ENGINES_H
#define KEYWAYD_ENGINES_H

#include "options.h"

/* Each returns the exit status. The first only makes a card of the settings. */
int engines_try(const Options *options);
int engines_run(const Options *options);

#endif
