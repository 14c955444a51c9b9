/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Public keys of any type: from a row of the table to its family. */
#include <openssl/err.h>
#include <string.h>

#include "blob.h"
#include "key.h"
#include "warden.h"

static const KwFamily *const families[KW_FAMILIES] = {
    [KW_FAMILY_RSA] = &kw_rsa,         [KW_FAMILY_EC] = &kw_ec,
    [KW_FAMILY_X25519] = &kw_x25519,   [KW_FAMILY_DH] = &kw_dh,
    [KW_FAMILY_MESSAGE] = &kw_message, [KW_FAMILY_KEM] = &kw_kem,
    [KW_FAMILY_AES] = &kw_aes_sealing,
};

/* In the order of this file's copy of the rows. */
struct KwKeyTypes {
    bool available[KW_ROWS(kw_key_types)];
    void *contexts[KW_ROWS(kw_key_types)];
};

static bool libcrypto_has(const char *algorithm)
{
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(NULL, algorithm, NULL);
    bool found = manager;

    EVP_KEYMGMT_free(manager);
    return found;
}

KwKeyTypes *kw_key_types_new(void)
{
    KwKeyTypes *types = OPENSSL_zalloc(sizeof(*types));

    for (size_t i = 0; types && i < KW_ROWS(kw_key_types); i++) {
        const struct kw_key_info *row = &kw_key_types[i];
        const KwFamily *family = families[row->family];
        bool found = !row->openssl_type || libcrypto_has(row->openssl_type);

        if (found && family->open) {
            types->contexts[i] = family->open(row);
        }
        types->available[i] = found && (!family->open || types->contexts[i]);
    }
    ERR_clear_error();
    return types;
}

void kw_key_types_free(KwKeyTypes *types)
{
    for (size_t i = 0; types && i < KW_ROWS(kw_key_types); i++) {
        if (types->contexts[i]) {
            families[kw_key_types[i].family]->close(types->contexts[i]);
        }
    }
    OPENSSL_free(types);
}

uint32_t kw_key_types_lacking(const KwKeyTypes *types)
{
    uint32_t caps = kw_rsa_can_reject_implicitly() ? 0 :
                                                     KW_CAP_IMPLICIT_REJECTION;

    kw_for_each(row, kw_key_types) {
        kw_for_each(operation, row->operations) {
            if (!types->available[row - kw_key_types]) {
                caps |= operation->capability;
            }
        }
    }
    return caps;
}

const KwFamily *kw_key_family(const KwKeyTypes *types, uint8_t type)
{
    const struct kw_key_info *row = kw_key_info(type);

    return types->available[row - kw_key_types] ? families[row->family] : NULL;
}

static void destroy_key(KwKey *base)
{
    KwPubkey *key = (KwPubkey *)base;

    if (key->family->clear) {
        key->family->clear(key);
    }
    OPENSSL_clear_free(key, key->family->key_size);
}

static enum kw_status load_plain(const KwKeyTypes *types,
                                 const KwKeyParts *parts, KwPubkeyJob *job,
                                 KwKey **loaded)
{
    const struct kw_key_info *row = kw_key_info(parts->type);
    const KwFamily *family;
    enum kw_status status;
    KwPubkey *key;

    if (!row) {
        return KW_STATUS_BAD_KEY;
    }
    family = kw_key_family(types, parts->type);
    if (!family) {
        return KW_STATUS_BAD_COMMAND;
    }
    key = OPENSSL_zalloc(family->key_size);
    if (!key) {
        return KW_STATUS_INTERNAL;
    }
    key->base.destroy = destroy_key;
    key->row = row;
    key->family = family;
    job->context = types->contexts[row - kw_key_types];
    status = family->load(key, parts->fields, job);
    if (status) {
        destroy_key(&key->base);
    } else {
        *loaded = &key->base;
    }
    return status;
}

static enum kw_status load_opened(const KwKeyTypes *types, const KwVault *vault,
                                  const KwKeyParts *parts, KwPubkeyJob *job,
                                  KwKey **loaded)
{
    enum kw_status status = load_plain(types, parts, job, loaded);
    KwPubkey *key = (KwPubkey *)*loaded;

    if (status) {
        return status;
    }
    status = kw_warden_identify(vault, key->family, parts, &key->sealed);
    if (status) {
        destroy_key(*loaded);
        *loaded = NULL;
    }
    return status;
}

enum kw_status kw_key_load(const KwKeyTypes *types, const KwVault *vault,
                           const KwKeyParts *parts, KwPubkeyJob *job,
                           KwKey **loaded)
{
    enum kw_status status;
    KwOpenKey opened;

    if (parts->type != KW_KEY_SEALED) {
        return load_plain(types, parts, job, loaded);
    }
    status = kw_blob_open(vault, &parts->fields[0],
                          vault && vault->previous_serves, &opened);
    if (!status) {
        status = load_opened(types, vault, &opened.parts, job, loaded);
    }
    explicit_bzero(&opened, sizeof(opened));
    return status ? kw_warden_note(vault, job->info, status, NULL) : status;
}

/* 0 if there is no result, or if only the family knows its size. */
static size_t result_bytes(const KwPubkey *key, enum kw_operation operation)
{
    size_t public_bytes = key->row->public_bytes ?: key->modulus_bytes;

    switch (operation) {
    case KW_GENERATE:
        return (key->row->private_bytes ?: key->modulus_bytes) + public_bytes;
    case KW_PUBLIC:
        return public_bytes;
    case KW_AGREE:
        return key->row->secret_bytes ?: key->modulus_bytes;
    default:
        return 0;
    }
}

enum kw_status kw_key_run(const KwKeyTypes *types, KwPubkey *key,
                          KwPubkeyJob *job)
{
    enum kw_operation operation = job->info->operation;
    const struct kw_key_info *row = key->row;

    if (operation == KW_CHECK && !job->in_length) {
        return KW_STATUS_OK; /* Loading the key has checked it. */
    }
    if (job->info->traits & KW_NEEDS_PRIVATE && !key->is_private) {
        return KW_STATUS_BAD_KEY;
    }
    if (operation == KW_AGREE || operation == KW_CHECK) {
        if (!row->operations[KW_AGREE].capability) {
            return KW_STATUS_BAD_KEY; /* Such a key has no peer. */
        }
        if (!job->in_length ||
            (row->public_bytes && job->in_length != row->public_bytes)) {
            return KW_STATUS_BAD_LENGTH;
        }
    }
    if (!kw_result_fits(job, result_bytes(key, operation))) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    job->context = types->contexts[row - kw_key_types];
    return key->family->run(key, job);
}
