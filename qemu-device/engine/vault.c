/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A card's master keys, which serve only to derive other values. */
#include <endian.h>
#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <string.h>

#include "vault.h"

bool kw_master_derive(const KwMaster *master, const uint8_t *salt,
                      const char *purpose, void *out, size_t length)
{
    /* What HKDF takes an absent salt for. */
    static const struct kw_sealed_header blank;
    OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST,
                                         (char *)"SHA256", 0),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, (void *)master->key,
                                sizeof(master->key)),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT,
                                (void *)(salt ? salt : blank.salt),
                                sizeof(blank.salt)),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, (void *)purpose,
                                strlen(purpose)),
        OSSL_PARAM_END,
    };
    EVP_KDF *hkdf = EVP_KDF_fetch(NULL, OSSL_KDF_NAME_HKDF, NULL);
    EVP_KDF_CTX *ctx = hkdf ? EVP_KDF_CTX_new(hkdf) : NULL;
    bool ok = ctx && EVP_KDF_derive(ctx, out, length, params) > 0;

    EVP_KDF_CTX_free(ctx);
    EVP_KDF_free(hkdf);
    return ok;
}

static bool set_master(KwMaster *master, const uint8_t *key)
{
    uint64_t fingerprint;

    memcpy(master->key, key, sizeof(master->key));
    if (!kw_master_derive(master, NULL, "keyway fingerprint", &fingerprint,
                          sizeof(fingerprint))) {
        return false;
    }
    master->fingerprint = fingerprint ? le64toh(fingerprint) : 1;
    return true;
}

KwVault *kw_vault_new(const uint8_t *master, const uint8_t *previous)
{
    KwVault *vault = kw_init_libcrypto() ? OPENSSL_zalloc(sizeof(*vault)) :
                                           NULL;

    if (!vault) {
        return NULL;
    }
    vault->search = kw_search_new();
    if (!vault->search || !set_master(&vault->master, master) ||
        (previous && !set_master(&vault->previous, previous))) {
        kw_vault_free(vault);
        return NULL;
    }
    return vault;
}

void kw_vault_free(KwVault *vault)
{
    if (vault) {
        kw_search_free(vault->search);
        OPENSSL_clear_free(vault, sizeof(*vault));
    }
}
