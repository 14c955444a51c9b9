/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bulk commands. */
#ifndef KEYWAY_ENGINE_BULK_H
#define KEYWAY_ENGINE_BULK_H

#include "command.h"

enum kw_status kw_bulk_execute(KwEngine *engine,
                               const struct kw_command *command, KwDeath death,
                               KwOutcome *outcome);

#endif
