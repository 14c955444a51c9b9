/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Public-key commands. */
#ifndef KEYWAY_ENGINE_PUBKEY_H
#define KEYWAY_ENGINE_PUBKEY_H

#include "command.h"

/* The engine's scratch. A command wipes only as much of it as it has used. */
typedef struct KwCopies {
    uint8_t key[KW_PUBKEY_KEY_LIMIT];
    uint8_t in[KW_PUBKEY_BUFFER_LIMIT];
    uint8_t out[KW_PUBKEY_BUFFER_LIMIT];
} KwCopies;

enum kw_status kw_pubkey_execute(KwEngine *engine,
                                 const struct kw_command *command,
                                 KwOutcome *outcome);

#endif
