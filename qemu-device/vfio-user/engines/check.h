/* SPDX-License-Identifier: GPL-2.0-or-later */
/* keywayd --check: what the host can know of a sealed key's file. */
#ifndef KEYWAYD_CHECK_H
#define KEYWAYD_CHECK_H

#include "options.h"

/* Returns the exit status, which is 0 only if the card would use the key. */
int check_key_file(const Options *options);

#endif
