/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A card's master keys. */
#ifndef KEYWAY_ENGINE_VAULT_H
#define KEYWAY_ENGINE_VAULT_H

#include <openssl/crypto.h>
#include <stdbool.h>

#include "alg/search.h"
#include "uapi/keyway_sealed.h"

#define KW_MASTER_KEY_BYTES 32

typedef struct KwMaster {
    uint8_t key[KW_MASTER_KEY_BYTES];
    uint64_t fingerprint; /* 0 if there is no such key */
} KwMaster;

/*
 * A card's master keys, shared by its engines; NULL stands for none. It has a
 * thread while it searches for an RSA key, which freeing it cuts short.
 */
typedef struct KwVault {
    KwMaster master, previous;
    bool previous_serves;          /* for every command, not only RESEAL */
    const struct KwWarden *warden; /* optional */
    KwSearch *search;
} KwVault;

/* Copies the keys. @previous may be NULL. */
KwVault *kw_vault_new(const uint8_t *master, const uint8_t *previous);
void kw_vault_free(KwVault *vault);

/* HKDF-SHA256 of the master key. @salt is a blob's, or NULL. */
bool kw_master_derive(const KwMaster *master, const uint8_t *salt,
                      const char *purpose, void *out, size_t length);

/* Before any other use of libcrypto. An exit may find it computing. */
static inline bool kw_init_libcrypto(void)
{
    return OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

#endif
