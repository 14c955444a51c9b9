/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The AES modes, fed to libcrypto span by span. */
#include <endian.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#include "aes.h"

typedef struct AesKey {
    KwKey base;
    const struct kw_cipher_info *row;
    size_t length;
    uint8_t bytes[KW_AES_MAX_KEY];
    EVP_CIPHER_CTX *contexts[2]; /* to encrypt and decrypt; made on first use */
} AesKey;

static EVP_CIPHER *fetch(const struct kw_cipher_info *row, size_t key_length)
{
    size_t keys = row->opcode == KW_OP_AES_XTS ? 2 : 1;
    char name[32];

    snprintf(name, sizeof(name), "aes-%zu-%s", 8 * key_length / keys,
             row->name);
    return EVP_CIPHER_fetch(NULL, name, NULL);
}

bool kw_aes_available(const struct kw_cipher_info *row)
{
    kw_for_each(size, row->key_bytes) {
        EVP_CIPHER *cipher = *size ? fetch(row, *size) : NULL;

        if (*size && !cipher) {
            return false;
        }
        EVP_CIPHER_free(cipher);
    }
    return true;
}

static void destroy_key(KwKey *base)
{
    AesKey *key = (AesKey *)base;

    EVP_CIPHER_CTX_free(key->contexts[0]);
    EVP_CIPHER_CTX_free(key->contexts[1]);
    OPENSSL_clear_free(key, sizeof(*key));
}

enum kw_status kw_aes_key_new(const struct kw_cipher_info *row,
                              const uint8_t *bytes, size_t length, KwKey **key)
{
    AesKey *aes;

    if (!kw_cipher_takes_key(row, length) ||
        (row->opcode == KW_OP_AES_XTS &&
         !CRYPTO_memcmp(bytes, bytes + length / 2, length / 2))) {
        return KW_STATUS_BAD_KEY;
    }
    aes = OPENSSL_zalloc(sizeof(*aes));
    if (!aes) {
        return KW_STATUS_INTERNAL;
    }
    aes->base.destroy = destroy_key;
    aes->row = row;
    aes->length = length;
    memcpy(aes->bytes, bytes, length);
    *key = &aes->base;
    return KW_STATUS_OK;
}

static EVP_CIPHER_CTX *new_context(const AesKey *key, bool decrypt)
{
    EVP_CIPHER *cipher = fetch(key->row, key->length);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();

    if (!cipher || !ctx ||
        !EVP_CipherInit_ex2(ctx, cipher, key->bytes, NULL, !decrypt, NULL)) {
        EVP_CIPHER_CTX_free(ctx);
        ctx = NULL;
    }
    EVP_CIPHER_free(cipher);
    return ctx;
}

/* Unlike EVP_CipherUpdate(), this never pads and never holds a block back. */
static bool transform(EVP_CIPHER_CTX *ctx, uint8_t *out, const uint8_t *in,
                      size_t length)
{
    return EVP_Cipher(ctx, out, in, length) > 0;
}

/* Only a block that straddles two spans is copied. */
static bool transform_spans(EVP_CIPHER_CTX *ctx, KwCursor *out, KwCursor *in,
                            size_t length)
{
    while (length) {
        size_t run = kw_cursor_run(out, kw_cursor_run(in, length));

        if (run < length) {
            run -= run % KW_AES_BLOCK_BYTES;
        }
        if (run) {
            if (!transform(ctx, kw_cursor_pointer(out), kw_cursor_pointer(in),
                           run)) {
                return false;
            }
            kw_cursor_skip(in, run);
            kw_cursor_skip(out, run);
        } else {
            uint8_t block[KW_AES_BLOCK_BYTES];

            run = length < sizeof(block) ? length : sizeof(block);
            kw_cursor_read(in, block, run);
            if (!transform(ctx, block, block, run)) {
                return false;
            }
            kw_cursor_write(out, block, run);
        }
        length -= run;
    }
    return true;
}

static bool transform_text(EVP_CIPHER_CTX *ctx, const KwAesJob *job)
{
    KwCursor in = kw_cursor(job->src), out = kw_cursor(job->dst);

    return transform_spans(ctx, &out, &in, job->text_length);
}

static void read_last_block(const KwBuffer *buffer, uint8_t *block)
{
    if (buffer->length) {
        kw_buffer_read(buffer, buffer->length - KW_AES_BLOCK_BYTES, block,
                       KW_AES_BLOCK_BYTES);
    }
}

static bool run_cbc(EVP_CIPHER_CTX *ctx, KwAesJob *job)
{
    memcpy(job->next_iv, job->params->iv, KW_AES_BLOCK_BYTES);
    if (job->decrypt) {
        read_last_block(job->src, job->next_iv);
    }
    if (!transform_text(ctx, job)) {
        return false;
    }
    if (!job->decrypt) {
        read_last_block(job->dst, job->next_iv);
    }
    return true;
}

static bool run_ctr(EVP_CIPHER_CTX *ctx, KwAesJob *job)
{
    size_t carry = (job->text_length + KW_AES_BLOCK_BYTES - 1) /
                   KW_AES_BLOCK_BYTES;

    for (int i = KW_AES_BLOCK_BYTES - 1; i >= 0; i--) {
        carry += job->params->iv[i];
        job->next_iv[i] = carry & 0xff;
        carry >>= 8;
    }
    return transform_text(ctx, job);
}

/* libcrypto takes an XTS unit only in one piece. */
static bool run_xts(EVP_CIPHER_CTX *ctx, const KwAesJob *job)
{
    bool gather = job->src->count > 1, scatter = job->dst->count > 1;
    uint8_t *in = gather ? job->scratch : job->src->spans[0].start;
    uint8_t *out = scatter ? job->scratch : job->dst->spans[0].start;

    if (gather) {
        kw_buffer_read(job->src, 0, in, job->text_length);
    }
    if (!transform(ctx, out, in, job->text_length)) {
        return false;
    }
    if (scatter) {
        kw_buffer_write(job->dst, out, job->text_length);
    }
    return true;
}

static bool authenticate_spans(EVP_CIPHER_CTX *ctx, KwCursor *in, size_t length)
{
    while (length) {
        size_t run = kw_cursor_run(in, length);
        int ignored;

        if (!EVP_CipherUpdate(ctx, NULL, &ignored, kw_cursor_pointer(in),
                              (int)run)) {
            return false;
        }
        kw_cursor_skip(in, run);
        length -= run;
    }
    return true;
}

static enum kw_status append_tag(EVP_CIPHER_CTX *ctx, KwCursor *out, int length)
{
    uint8_t tag[KW_AES_BLOCK_BYTES];
    int ignored;

    if (!EVP_CipherFinal_ex(ctx, tag, &ignored) ||
        EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, length, tag) <= 0) {
        return KW_STATUS_INTERNAL;
    }
    kw_cursor_write(out, tag, length);
    return KW_STATUS_OK;
}

static enum kw_status check_tag(EVP_CIPHER_CTX *ctx, KwCursor *in, int length)
{
    uint8_t tag[KW_AES_BLOCK_BYTES];
    int ignored;

    kw_cursor_read(in, tag, length);
    if (EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, length, tag) <= 0) {
        return KW_STATUS_INTERNAL;
    }
    return EVP_CipherFinal_ex(ctx, tag, &ignored) ? KW_STATUS_OK :
                                                    KW_STATUS_BAD_TAG;
}

static enum kw_status run_gcm(EVP_CIPHER_CTX *ctx, const KwAesJob *job)
{
    KwCursor in = kw_cursor(job->src), out = kw_cursor(job->dst);
    enum kw_status status = KW_STATUS_INTERNAL;

    if (authenticate_spans(ctx, &in, le32toh(job->params->assoc_length)) &&
        transform_spans(ctx, &out, &in, job->text_length)) {
        status = job->decrypt ? check_tag(ctx, &in, job->params->tag_length) :
                                append_tag(ctx, &out, job->params->tag_length);
    }
    if (status) {
        kw_buffer_zero(job->dst);
    }
    return status;
}

enum kw_status kw_aes_run(KwKey *base, KwAesJob *job)
{
    AesKey *key = (AesKey *)base;
    EVP_CIPHER_CTX *ctx = key->contexts[job->decrypt];
    bool ok;

    if (!ctx) {
        ctx = key->contexts[job->decrypt] = new_context(key, job->decrypt);
    }
    if (!ctx ||
        (key->row->iv_bytes &&
         !EVP_CipherInit_ex2(ctx, NULL, NULL, job->params->iv, -1, NULL))) {
        return KW_STATUS_INTERNAL;
    }

    switch (key->row->opcode) {
    case KW_OP_AES_ECB:
        ok = transform_text(ctx, job);
        break;
    case KW_OP_AES_CBC:
        ok = run_cbc(ctx, job);
        break;
    case KW_OP_AES_CTR:
        ok = run_ctr(ctx, job);
        break;
    case KW_OP_AES_XTS:
        ok = run_xts(ctx, job);
        break;
    default:
        return run_gcm(ctx, job);
    }
    return ok ? KW_STATUS_OK : KW_STATUS_INTERNAL;
}
