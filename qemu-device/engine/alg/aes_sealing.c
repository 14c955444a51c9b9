/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and checks the AES keys of blobs. The bulk engines use them. */
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <string.h>

#include "family.h"

static bool is_valid(const struct kw_key_info *row, KwField key)
{
    size_t half = key.length / 2;

    return kw_key_takes_aes_bytes(row, key.length) &&
           (row->type != KW_KEY_AES_XTS ||
            CRYPTO_memcmp(key.bytes, key.bytes + half, half));
}

static enum kw_status aes_load(KwPubkey *key, const KwField *fields,
                               const KwPubkeyJob *job)
{
    (void)job;
    key->is_private = true;
    return is_valid(key->row, fields[KW_STRING_PRIVATE]) ? KW_STATUS_OK :
                                                           KW_STATUS_BAD_KEY;
}

/* The name lets the host revoke a key, however often it is sealed. */
static enum kw_status name_key(KwOpenKey *out, size_t length)
{
    static const uint8_t purpose[] = "keyway aes key name";
    KwField *fields = out->parts.fields;
    uint8_t *name = out->secret + length;

    fields[KW_STRING_PRIVATE] = (KwField){ out->secret, length };
    fields[KW_STRING_PUBLIC] = (KwField){ name, KW_AES_NAME_BYTES };
    return kw_internal_unless(HMAC(EVP_sha256(), out->secret, (int)length,
                                   purpose, sizeof(purpose) - 1, name, NULL));
}

static enum kw_status aes_export(const KwField *fields, KwPubkeyJob *job,
                                 KwOpenKey *out)
{
    KwField key = fields[KW_STRING_PRIVATE];

    (void)job;
    if (fields[KW_STRING_PUBLIC].length) {
        return KW_STATUS_BAD_KEY;
    }
    memcpy(out->secret, key.bytes, key.length);
    return name_key(out, key.length);
}

static enum kw_status aes_find(KwSearch *search, unsigned bits,
                               KwPubkeyJob *job, KwOpenKey *out)
{
    (void)search;
    (void)job;
    if (!kw_key_takes_aes_bytes(kw_key_info(out->parts.type), bits / 8)) {
        return KW_STATUS_BAD_COMMAND;
    }
    return RAND_priv_bytes(out->secret, (int)bits / 8) > 0 ?
               name_key(out, bits / 8) :
               KW_STATUS_INTERNAL;
}

const KwFamily kw_aes_sealing = {
    .key_size = sizeof(KwPubkey),
    .load = aes_load,
    .export = aes_export,
    .find = aes_find,
};
