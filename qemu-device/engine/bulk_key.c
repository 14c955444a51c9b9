/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key of a bulk command: bare, typed or sealed. */
#include <string.h>

#include "blob.h"
#include "bulk_key.h"
#include "warden.h"

/* To the warden, either direction is a use of the secret, as decryption is. */
#define USE (&kw_operations[KW_DECRYPT])

typedef struct SealedKey {
    KwKey base;
    KwKey *aes;
    KwKeyFacts facts;
} SealedKey;

static void destroy_sealed(KwKey *base)
{
    SealedKey *key = (SealedKey *)base;

    key->aes->destroy(key->aes);
    OPENSSL_free(key);
}

static enum kw_status load_opened(const KwVault *vault,
                                  const struct kw_cipher_info *row,
                                  const KwKeyParts *parts, KwKey **loaded)
{
    KwField secret = parts->fields[KW_STRING_PRIVATE];
    enum kw_status status;
    SealedKey *key;

    if (parts->type != kw_cipher_sealed_type(row)) {
        return KW_STATUS_FORBIDDEN;
    }
    key = OPENSSL_zalloc(sizeof(*key));
    if (!key) {
        return KW_STATUS_INTERNAL;
    }
    status = kw_warden_identify(vault, &kw_aes_sealing, parts, &key->facts);
    if (!status) {
        status = kw_aes_key_new(row, secret.bytes, secret.length, &key->aes);
    }
    if (status) {
        OPENSSL_free(key);
        return status;
    }
    key->base.destroy = destroy_sealed;
    *loaded = &key->base;
    return KW_STATUS_OK;
}

static enum kw_status load_sealed(const KwVault *vault,
                                  const struct kw_cipher_info *row,
                                  const KwField *blob, KwKey **key)
{
    KwOpenKey opened;
    enum kw_status status =
        kw_blob_open(vault, blob, vault && vault->previous_serves, &opened);

    if (!status) {
        status = load_opened(vault, row, &opened.parts, key);
    }
    explicit_bzero(&opened, sizeof(opened));
    return status ? kw_warden_note(vault, USE, status, NULL) : status;
}

static enum kw_status load_typed(const KwEngine *engine,
                                 const struct kw_cipher_info *row,
                                 const uint8_t *bytes, size_t length,
                                 KwKey **key)
{
    KwKeyParts parts;

    if (!kw_key_split(bytes, length, &parts) || parts.fields[1].length) {
        return KW_STATUS_BAD_KEY;
    }
    if (parts.type == KW_KEY_SEALED && engine->caps & KW_CAP_SEALED_AES) {
        return load_sealed(engine->vault, row, &parts.fields[0], key);
    }
    if (parts.type != KW_KEY_AES) {
        return KW_STATUS_BAD_KEY;
    }
    return kw_aes_key_new(row, parts.fields[0].bytes, parts.fields[0].length,
                          key);
}

enum kw_status kw_bulk_key_load(const KwEngine *engine,
                                const struct kw_cipher_info *row,
                                const struct kw_command *command, KwKey **key)
{
    bool typed = command->flags & KW_FLAG_TYPED_KEY;
    size_t length = le16toh(command->key_length);
    uint8_t bytes[KW_BULK_KEY_LIMIT];
    enum kw_status status;

    if (typed ? length > sizeof(bytes) : !kw_cipher_takes_key(row, length)) {
        return KW_STATUS_BAD_KEY;
    }
    status = kw_memory_read(engine->memory, le64toh(command->key_addr), bytes,
                            length);
    if (!status) {
        status = typed ? load_typed(engine, row, bytes, length, key) :
                         kw_aes_key_new(row, bytes, length, key);
    }
    OPENSSL_cleanse(bytes, sizeof(bytes));
    return status;
}

enum kw_status kw_bulk_key_use(const KwEngine *engine, KwKey *key, KwKey **aes)
{
    SealedKey *sealed = (SealedKey *)key;

    if (key->destroy != destroy_sealed) {
        *aes = key;
        return KW_STATUS_OK;
    }
    *aes = sealed->aes;
    return kw_warden_note(engine->vault, USE,
                          kw_warden_judge(engine->vault, &sealed->facts),
                          &sealed->facts);
}
