/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of sealing share. */
#ifndef KEYWAY_ENGINE_SEALED_H
#define KEYWAY_ENGINE_SEALED_H

#include "pubkey.h"
#include "uapi/keyway_sealed.h"

typedef struct KwMaster {
    uint8_t key[KW_MASTER_KEY_BYTES];
    uint64_t fingerprint; /* 0 if there is no such key */
} KwMaster;

typedef struct KwSearch KwSearch;

struct KwVault {
    KwMaster master, previous;
    KwSearch *search;
};

/* The parts point into the blob and into secret. Wipe it after use. */
typedef struct KwOpenedKey {
    KwKeyParts parts;
    uint8_t secret[KW_SEALED_MAX_BYTES];
} KwOpenedKey;

static inline bool kw_is_sealing(uint8_t opcode)
{
    return opcode >= KW_OP_SEAL && opcode <= KW_OP_RESEAL;
}

/* vault.c: HKDF-SHA256 of the master key. @salt is a blob's, or NULL. */
bool kw_master_derive(const KwMaster *master, const uint8_t *salt,
                      const char *purpose, void *out, size_t length);

/* blob.c. The uses that a key of @type can have; 0 if it cannot be sealed. */
uint8_t kw_possible_uses(uint8_t type);
bool kw_uses_valid(uint8_t type, uint8_t uses);
/* The blob is the job's result. */
enum kw_status kw_blob_make(const KwKeyParts *parts, KwPubkeyJob *job);
enum kw_status kw_blob_open(const KwField *blob, const KwPubkeyJob *job,
                            KwOpenedKey *opened);

/* seal.c */
enum kw_status kw_sealing_run(const KwKeyParts *key,
                              const struct kw_seal_params *params,
                              KwPubkeyJob *job);

/* search.c: thread-safe. Sizes are multiples of 8 within the card's limits. */
KwSearch *kw_search_new(void);
void kw_search_free(KwSearch *search);
/* Waits briefly for a key that nobody else has had, or is UNFINISHED. */
enum kw_status kw_search_take(KwSearch *search, unsigned bits, EVP_PKEY **key);

#endif
