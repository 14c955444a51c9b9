/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The say that a card's owner has in what is done with sealed keys. */
#ifndef KEYWAY_ENGINE_WARDEN_H
#define KEYWAY_ENGINE_WARDEN_H

#include "alg/family.h"
#include "vault.h"

/* Engines call these from their own threads, while they hold no lock. */
typedef struct KwWarden {
    bool forbids_import;
    bool (*is_revoked)(const uint8_t *fingerprint);
    /*
     * Hears of each command that used or made a blob, before the host has its
     * result. @facts is NULL if the command failed before it had a key.
     */
    void (*note)(const struct kw_operation_info *operation,
                 enum kw_status status, const KwKeyFacts *facts);
} KwWarden;

enum kw_status kw_warden_identify(const KwVault *vault, const KwFamily *family,
                                  const KwKeyParts *parts, KwKeyFacts *facts);
/* Whether the key may still be used. Expiry needs no warden. */
enum kw_status kw_warden_judge(const KwVault *vault, const KwKeyFacts *facts);
/* Returns @status. @vault may be NULL. */
enum kw_status kw_warden_note(const KwVault *vault,
                              const struct kw_operation_info *operation,
                              enum kw_status status, const KwKeyFacts *facts);

#endif
