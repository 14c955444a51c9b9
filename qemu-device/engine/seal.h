/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that give a blob. */
#ifndef KEYWAY_ENGINE_SEAL_H
#define KEYWAY_ENGINE_SEAL_H

#include "key.h"

enum kw_status kw_sealing_run(const KwKeyTypes *types, const KwVault *vault,
                              const KwKeyParts *key, KwPubkeyJob *job);

#endif
