/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key of a bulk command: bare, typed or sealed. */
#ifndef KEYWAY_ENGINE_BULK_KEY_H
#define KEYWAY_ENGINE_BULK_KEY_H

#include "command.h"

enum kw_status kw_bulk_key_load(const KwEngine *engine,
                                const struct kw_cipher_info *row,
                                const struct kw_command *command, KwKey **key);
/* Gives the key for kw_aes_run(), if it may be used now. */
enum kw_status kw_bulk_key_use(const KwEngine *engine, KwKey *key, KwKey **aes);

#endif
