/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a public-key command's key bytes to a prepared key. */
#include <string.h>

#include "sealed.h"

static const KwAlgorithm *algorithm_of(uint8_t key_type)
{
    switch (key_type) {
    case KW_KEY_RSA:
        return &kw_rsa;
    case KW_KEY_P256:
    case KW_KEY_P384:
    case KW_KEY_P521:
        return &kw_ec;
    case KW_KEY_X25519:
        return &kw_x25519;
    case KW_KEY_DH:
        return &kw_dh;
    default:
        return NULL;
    }
}

bool kw_key_split(const uint8_t *bytes, size_t length, KwKeyParts *parts)
{
    struct kw_key_header header;
    size_t offset = sizeof(header);
    const KwAlgorithm *algorithm;
    unsigned fields;

    if (length < sizeof(header)) {
        return false;
    }
    memcpy(&header, bytes, sizeof(header));
    algorithm = algorithm_of(header.type);
    if ((!algorithm && header.type != KW_KEY_SEALED) ||
        !kw_is_zero(header.reserved, sizeof(header.reserved))) {
        return false;
    }
    fields = algorithm ? algorithm->fields : 1;
    *parts = (KwKeyParts){ .type = header.type };
    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        KwField *field = &parts->fields[i];

        *field = (KwField){ bytes + offset, le16toh(header.length[i]) };
        offset += field->length;
        if (offset > length || (field->length && i >= fields)) {
            return false;
        }
    }
    return offset == length;
}

static void destroy_key(KwKey *base)
{
    KwPubkey *key = (KwPubkey *)base;

    key->algorithm->clear(key);
    OPENSSL_clear_free(key, key->algorithm->key_size);
}

static enum kw_status load_plain(const KwKeyParts *parts,
                                 const KwPubkeyJob *job, KwKey **loaded)
{
    const KwAlgorithm *algorithm = algorithm_of(parts->type);
    KwPubkey *key = OPENSSL_zalloc(algorithm->key_size);
    enum kw_status status;

    if (!key) {
        return KW_STATUS_INTERNAL;
    }
    *key = (KwPubkey){ { destroy_key }, algorithm, parts->type, parts->uses };
    status = algorithm->load(key, parts->fields, job);
    if (status) {
        destroy_key(&key->base);
    } else {
        *loaded = &key->base;
    }
    return status;
}

enum kw_status kw_key_load(const KwKeyParts *parts, const KwPubkeyJob *job,
                           KwKey **loaded)
{
    enum kw_status status;
    KwOpenedKey opened;

    if (parts->type != KW_KEY_SEALED) {
        return load_plain(parts, job, loaded);
    }
    status = kw_blob_open(&parts->fields[0], job, &opened);
    if (!status) {
        status = load_plain(&opened.parts, job, loaded);
    }
    explicit_bzero(&opened, sizeof(opened));
    return status;
}
