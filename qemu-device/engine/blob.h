/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making and opening blobs. */
#ifndef KEYWAY_ENGINE_BLOB_H
#define KEYWAY_ENGINE_BLOB_H

#include "alg/family.h"
#include "vault.h"

/* The blob is the job's result. */
enum kw_status kw_blob_make(const KwVault *vault, const KwKeyParts *parts,
                            KwPubkeyJob *job);
/* The key's public fields point into @blob. @vault may be NULL. */
enum kw_status kw_blob_open(const KwVault *vault, const KwField *blob,
                            bool accept_previous, KwOpenKey *opened);

#endif
