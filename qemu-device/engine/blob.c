/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Blobs, as Documentation/sealed-keys.rst specifies them. */
#include <openssl/rand.h>
#include <string.h>

#include "blob.h"

#define PUBLIC_FIELDS 2

typedef struct kw_sealed_header Header;

static bool is_public(uint8_t type, unsigned field)
{
    return field < PUBLIC_FIELDS &&
           kw_key_info(type)->public_fields & 1U << field;
}

static size_t terms_length(const Header *header)
{
    return kw_sealed_terms_bytes(le16toh(header->version));
}

static size_t clear_length(const Header *header)
{
    return sizeof(*header) + le16toh(header->public_length[0]) +
           le16toh(header->public_length[1]) + terms_length(header);
}

static size_t blob_length(const Header *header)
{
    return clear_length(header) + le16toh(header->secret_length) +
           KW_SEALED_TAG_BYTES;
}

/* A cipher that has authenticated the clear part, and is ready for the rest. */
static EVP_CIPHER_CTX *start_cipher(const KwMaster *master,
                                    const Header *header, const uint8_t *blob,
                                    bool encrypt)
{
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    struct {
        uint8_t key[32], iv[12];
    } derived;
    int done;

    if (!ctx ||
        !kw_master_derive(master, header->salt, "keyway sealed key 1", &derived,
                          sizeof(derived)) ||
        !EVP_CipherInit_ex2(ctx, EVP_aes_256_gcm(), derived.key, derived.iv,
                            encrypt, NULL) ||
        !EVP_CipherUpdate(ctx, NULL, &done, blob, (int)clear_length(header))) {
        EVP_CIPHER_CTX_free(ctx);
        ctx = NULL;
    }
    explicit_bzero(&derived, sizeof(derived));
    return ctx;
}

static bool append_encrypted(EVP_CIPHER_CTX *ctx, uint8_t **end,
                             const void *bytes, size_t length)
{
    int done = 0;
    bool ok = !length ||
              EVP_EncryptUpdate(ctx, *end, &done, bytes, (int)length);

    *end += done;
    return ok;
}

/* No private value is ever in @blob, whose bytes go to the host. */
static bool write_blob(const KwMaster *master, const Header *header,
                       const struct kw_key_header *inner,
                       const KwKeyParts *parts, uint8_t *blob)
{
    const struct kw_sealed_terms terms = {
        .expires = htole64(parts->terms.expires),
        .origin = parts->terms.origin,
    };
    const KwField *fields = parts->fields;
    uint8_t *end = mempcpy(blob, header, sizeof(*header));
    EVP_CIPHER_CTX *ctx;
    int done;
    bool ok;

    for (unsigned i = 0; i < PUBLIC_FIELDS; i++) {
        end = mempcpy(end, fields[i].bytes, le16toh(header->public_length[i]));
    }
    end = mempcpy(end, &terms, terms_length(header));
    ctx = start_cipher(master, header, blob, true);
    ok = ctx && append_encrypted(ctx, &end, inner, sizeof(*inner));
    for (unsigned i = 0; ok && i < KW_KEY_FIELDS; i++) {
        ok = append_encrypted(ctx, &end, fields[i].bytes,
                              le16toh(inner->length[i]));
    }
    ok = ok && EVP_EncryptFinal_ex(ctx, end, &done) &&
         EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, KW_SEALED_TAG_BYTES,
                             end) > 0;
    EVP_CIPHER_CTX_free(ctx);
    return ok;
}

enum kw_status kw_blob_make(const KwVault *vault, const KwKeyParts *parts,
                            KwPubkeyJob *job)
{
    const KwMaster *master = &vault->master;
    struct kw_key_header inner = { .type = parts->type };
    size_t secret_length = sizeof(inner);
    Header header = {
        .magic = htole32(KW_SEALED_MAGIC),
        /* Format 1 stays so when it is resealed: it has no origin to tell. */
        .version = htole16(parts->terms.origin ? KW_SEALED_VERSION_2 :
                                                 KW_SEALED_VERSION),
        .type = parts->type,
        .uses = parts->terms.uses,
        .master = htole64(master->fingerprint),
    };

    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        size_t length = parts->fields[i].length;

        if (is_public(parts->type, i)) {
            header.public_length[i] = htole16(length);
        } else {
            inner.length[i] = htole16(length);
            secret_length += length;
        }
    }
    header.secret_length = htole16(secret_length);
    if (!kw_result_fits(job, blob_length(&header))) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    return kw_internal_unless(
        RAND_bytes(header.salt, sizeof(header.salt)) > 0 &&
        write_blob(master, &header, &inner, parts, job->out));
}

static bool read_header(const KwField *blob, Header *header)
{
    const struct kw_key_info *row;

    if (blob->length < sizeof(*header) || blob->length > KW_SEALED_MAX_BYTES) {
        return false;
    }
    memcpy(header, blob->bytes, sizeof(*header));
    row = kw_key_info(header->type);
    return le32toh(header->magic) == KW_SEALED_MAGIC &&
           kw_sealed_terms_bytes(le16toh(header->version)) >= 0 &&
           !header->reserved && row && kw_key_takes_uses(row, header->uses) &&
           blob_length(header) == blob->length;
}

static const KwMaster *find_master(const KwVault *vault, uint64_t fingerprint,
                                   bool accept_previous)
{
    /* An absent previous key has the fingerprint 0, and bytes that all know. */
    if (!vault || !fingerprint) {
        return NULL;
    }
    if (fingerprint == vault->master.fingerprint) {
        return &vault->master;
    }
    if (fingerprint == vault->previous.fingerprint && accept_previous) {
        return &vault->previous;
    }
    return NULL;
}

static enum kw_status decrypt(const KwMaster *master, const Header *header,
                              const uint8_t *blob, uint8_t *secret)
{
    EVP_CIPHER_CTX *ctx = start_cipher(master, header, blob, false);
    const uint8_t *ciphertext = blob + clear_length(header);
    int length = le16toh(header->secret_length), done;
    enum kw_status status = KW_STATUS_INTERNAL;

    if (ctx && EVP_DecryptUpdate(ctx, secret, &done, ciphertext, length) &&
        EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, KW_SEALED_TAG_BYTES,
                            (void *)(ciphertext + length)) > 0) {
        status = EVP_DecryptFinal_ex(ctx, secret, &done) > 0 ?
                     KW_STATUS_OK :
                     KW_STATUS_BAD_BLOB;
    }
    EVP_CIPHER_CTX_free(ctx);
    return status;
}

/* Joins the fields in the clear to those that were encrypted. */
static bool gather_parts(const Header *header, const uint8_t *blob,
                         KwOpenKey *opened)
{
    const uint8_t *next = blob + sizeof(*header);
    struct kw_sealed_terms terms = { 0 };
    KwKeyParts *parts = &opened->parts;

    if (!kw_key_split(opened->secret, le16toh(header->secret_length), parts) ||
        parts->type != header->type) {
        return false;
    }
    for (unsigned i = 0; i < PUBLIC_FIELDS; i++) {
        size_t length = le16toh(header->public_length[i]);

        if (is_public(parts->type, i)) {
            parts->fields[i] = (KwField){ next, length };
        }
        next += length;
    }
    memcpy(&terms, next, terms_length(header));
    parts->terms = (KwTerms){
        .uses = header->uses,
        .origin = terms.origin,
        .expires = le64toh(terms.expires),
        .master = le64toh(header->master),
    };
    return !terms_length(header) || kw_sealed_terms_valid(&terms);
}

enum kw_status kw_blob_open(const KwVault *vault, const KwField *blob,
                            bool accept_previous, KwOpenKey *opened)
{
    const KwMaster *master;
    enum kw_status status;
    Header header;

    if (!read_header(blob, &header)) {
        return KW_STATUS_BAD_BLOB;
    }
    master = find_master(vault, le64toh(header.master), accept_previous);
    if (!master) {
        return KW_STATUS_OTHER_MASTER;
    }
    status = decrypt(master, &header, blob->bytes, opened->secret);
    if (!status && !gather_parts(&header, blob->bytes, opened)) {
        return KW_STATUS_BAD_BLOB;
    }
    return status;
}
