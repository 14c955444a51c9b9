/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Keyway engine: checks one command, moves its data and computes its
 * result. It knows nothing of QEMU or rings. To use it elsewhere,
 * compile every C file from here down and link with libcrypto and pthreads.
 */
#ifndef KEYWAY_ENGINE_H
#define KEYWAY_ENGINE_H

#include "command.h"

/* Every algorithm in the table, and those of them that libcrypto has. */
uint32_t kw_engine_known_caps(void);
uint32_t kw_engine_available_caps(void);

/* @caps must be available ones. Returns NULL on failure. */
KwEngine *kw_engine_new(enum kw_class class, uint32_t caps, KwKeyCache *cache,
                        const KwVault *vault, KwMemory *memory);
void kw_engine_free(KwEngine *engine);

/* @command may hold any bytes, but must not change during the call. */
void kw_engine_execute(KwEngine *engine, const struct kw_command *command,
                       KwDeath death, KwOutcome *outcome);

#endif
