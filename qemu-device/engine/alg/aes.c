/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The AES modes, fed span by span to libgcrypt, which is the quickest. */
#include <endian.h>
#include <gcrypt.h>
#include <openssl/crypto.h>
#include <string.h>

#include "aes.h"

typedef struct AesKey {
    KwKey base;
    const struct kw_cipher_info *row;
    gcry_cipher_hd_t cipher;
} AesKey;

/* NULL if libgcrypt lacks it. */
static gcry_cipher_hd_t open_cipher(const struct kw_cipher_info *row,
                                    size_t key_length)
{
    static const int modes[] = {
        [KW_OP_AES_ECB] = GCRY_CIPHER_MODE_ECB,
        [KW_OP_AES_CBC] = GCRY_CIPHER_MODE_CBC,
        [KW_OP_AES_CTR] = GCRY_CIPHER_MODE_CTR,
        [KW_OP_AES_XTS] = GCRY_CIPHER_MODE_XTS,
        [KW_OP_AES_GCM] = GCRY_CIPHER_MODE_GCM,
    };
    size_t bytes = key_length / (row->opcode == KW_OP_AES_XTS ? 2 : 1);
    int algorithm = bytes == 16 ? GCRY_CIPHER_AES128 :
                    bytes == 24 ? GCRY_CIPHER_AES192 :
                                  GCRY_CIPHER_AES256;
    gcry_cipher_hd_t cipher = NULL;

    gcry_cipher_open(&cipher, algorithm, modes[row->opcode], 0);
    return cipher;
}

bool kw_aes_available(const struct kw_cipher_info *row)
{
    kw_for_each(size, row->key_bytes) {
        gcry_cipher_hd_t cipher = *size ? open_cipher(row, *size) : NULL;

        if (*size && !cipher) {
            return false;
        }
        gcry_cipher_close(cipher);
    }
    return true;
}

static void destroy_key(KwKey *base)
{
    AesKey *key = (AesKey *)base;

    gcry_cipher_close(key->cipher);
    OPENSSL_free(key);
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
    aes->cipher = open_cipher(row, length);
    if (!aes->cipher || gcry_cipher_setkey(aes->cipher, bytes, length)) {
        destroy_key(&aes->base);
        return KW_STATUS_INTERNAL;
    }
    *key = &aes->base;
    return KW_STATUS_OK;
}

static bool transform(gcry_cipher_hd_t cipher, const KwAesJob *job,
                      uint8_t *out, const uint8_t *in, size_t length)
{
    return !(job->decrypt ?
                 gcry_cipher_decrypt :
                 gcry_cipher_encrypt)(cipher, out, length, in, length);
}

/* Only a block that straddles two spans is copied. */
static bool transform_spans(gcry_cipher_hd_t cipher, const KwAesJob *job,
                            KwCursor *out, KwCursor *in)
{
    for (size_t length = job->text_length, run; length; length -= run) {
        run = kw_cursor_run(out, kw_cursor_run(in, length));
        if (run < length) {
            run -= run % KW_AES_BLOCK_BYTES;
        }
        if (run) {
            if (!transform(cipher, job, kw_cursor_pointer(out),
                           kw_cursor_pointer(in), run)) {
                return false;
            }
            kw_cursor_skip(in, run);
            kw_cursor_skip(out, run);
        } else {
            uint8_t block[KW_AES_BLOCK_BYTES];

            run = length < sizeof(block) ? length : sizeof(block);
            kw_cursor_read(in, block, run);
            if (!transform(cipher, job, block, block, run)) {
                return false;
            }
            kw_cursor_write(out, block, run);
        }
    }
    return true;
}

static bool transform_text(gcry_cipher_hd_t cipher, const KwAesJob *job)
{
    KwCursor in = kw_cursor(job->src), out = kw_cursor(job->dst);

    return transform_spans(cipher, job, &out, &in);
}

static void read_last_block(const KwBuffer *buffer, uint8_t *block)
{
    if (buffer->length) {
        kw_buffer_read(buffer, buffer->length - KW_AES_BLOCK_BYTES, block,
                       KW_AES_BLOCK_BYTES);
    }
}

static bool run_cbc(gcry_cipher_hd_t cipher, KwAesJob *job)
{
    memcpy(job->next_iv, job->params->iv, KW_AES_BLOCK_BYTES);
    if (job->decrypt) {
        read_last_block(job->src, job->next_iv);
    }
    if (!transform_text(cipher, job)) {
        return false;
    }
    if (!job->decrypt) {
        read_last_block(job->dst, job->next_iv);
    }
    return true;
}

static bool run_ctr(gcry_cipher_hd_t cipher, KwAesJob *job)
{
    size_t carry = (job->text_length + KW_AES_BLOCK_BYTES - 1) /
                   KW_AES_BLOCK_BYTES;

    for (int i = KW_AES_BLOCK_BYTES - 1; i >= 0; i--) {
        carry += job->params->iv[i];
        job->next_iv[i] = carry & 0xff;
        carry >>= 8;
    }
    return transform_text(cipher, job);
}

/* libgcrypt takes an XTS unit only in one piece. */
static bool run_xts(gcry_cipher_hd_t cipher, const KwAesJob *job)
{
    bool gather = job->src->count > 1, scatter = job->dst->count > 1;
    uint8_t *in = gather ? job->scratch : job->src->spans[0].start;
    uint8_t *out = scatter ? job->scratch : job->dst->spans[0].start;

    if (gather) {
        kw_buffer_read(job->src, 0, in, job->text_length);
    }
    if (!transform(cipher, job, out, in, job->text_length)) {
        return false;
    }
    if (scatter) {
        kw_buffer_write(job->dst, out, job->text_length);
    }
    return true;
}

static bool authenticate_spans(gcry_cipher_hd_t cipher, KwCursor *in,
                               size_t length)
{
    for (size_t run; length; length -= run) {
        run = kw_cursor_run(in, length);
        if (gcry_cipher_authenticate(cipher, kw_cursor_pointer(in), run)) {
            return false;
        }
        kw_cursor_skip(in, run);
    }
    return true;
}

static enum kw_status append_tag(gcry_cipher_hd_t cipher, KwCursor *out,
                                 size_t length)
{
    uint8_t tag[KW_AES_BLOCK_BYTES];

    if (gcry_cipher_gettag(cipher, tag, sizeof(tag))) {
        return KW_STATUS_INTERNAL;
    }
    kw_cursor_write(out, tag, length);
    return KW_STATUS_OK;
}

static enum kw_status check_tag(gcry_cipher_hd_t cipher, KwCursor *in,
                                size_t length)
{
    uint8_t tag[KW_AES_BLOCK_BYTES];

    kw_cursor_read(in, tag, length);
    return gcry_cipher_checktag(cipher, tag, length) ? KW_STATUS_BAD_TAG :
                                                       KW_STATUS_OK;
}

static enum kw_status run_gcm(gcry_cipher_hd_t cipher, const KwAesJob *job)
{
    KwCursor in = kw_cursor(job->src), out = kw_cursor(job->dst);
    size_t tag_length = job->params->tag_length;
    enum kw_status status = KW_STATUS_INTERNAL;

    if (authenticate_spans(cipher, &in, le32toh(job->params->assoc_length)) &&
        transform_spans(cipher, job, &out, &in)) {
        status = job->decrypt ? check_tag(cipher, &in, tag_length) :
                                append_tag(cipher, &out, tag_length);
    }
    if (status) {
        kw_buffer_zero(job->dst);
    }
    return status;
}

static bool set_iv(const AesKey *key, const uint8_t *iv)
{
    size_t length = key->row->iv_bytes;

    if (key->row->opcode == KW_OP_AES_CTR) {
        return !gcry_cipher_setctr(key->cipher, iv, length);
    }
    return !length || !gcry_cipher_setiv(key->cipher, iv, length);
}

enum kw_status kw_aes_run(KwKey *base, KwAesJob *job)
{
    AesKey *key = (AesKey *)base;
    bool ok;

    if (!set_iv(key, job->params->iv)) {
        return KW_STATUS_INTERNAL;
    }
    switch (key->row->opcode) {
    case KW_OP_AES_ECB:
        ok = transform_text(key->cipher, job);
        break;
    case KW_OP_AES_CBC:
        ok = run_cbc(key->cipher, job);
        break;
    case KW_OP_AES_CTR:
        ok = run_ctr(key->cipher, job);
        break;
    case KW_OP_AES_XTS:
        ok = run_xts(key->cipher, job);
        break;
    default:
        return run_gcm(key->cipher, job);
    }
    return ok ? KW_STATUS_OK : KW_STATUS_INTERNAL;
}
