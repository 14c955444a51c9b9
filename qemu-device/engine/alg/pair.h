/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keys that are a private string and the public string that follows from it. */
#ifndef KEYWAY_ENGINE_PAIR_H
#define KEYWAY_ENGINE_PAIR_H

#include "family.h"

typedef struct KwPair {
    KwPubkey base;
    EVP_PKEY *pkey; /* NULL if the key has no field */
} KwPair;

enum kw_status kw_pair_load(KwPubkey *key, const KwField *fields,
                            const KwPubkeyJob *job);
/* For GENERATE and PUBLIC. */
enum kw_status kw_pair_run(KwPair *pair, KwPubkeyJob *job);
EVP_PKEY *kw_pair_public_key(const struct kw_key_info *row,
                             const KwField *fields);

#endif
