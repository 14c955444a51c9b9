/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's keys, and its rules for sealed ones. */
#ifndef KEYWAYD_KEYS_H
#define KEYWAYD_KEYS_H

#include "../../engine/warden.h"
#include "options.h"

/* NULL if there is no master key. Ends the process on a bad file. */
KwVault *keys_load(const Options *options);

#endif
