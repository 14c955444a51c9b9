/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Key encapsulation with ML-KEM. */
#include "pair.h"

typedef struct KemKey {
    KwPair pair;
    EVP_PKEY_CTX *contexts[2]; /* for each direction; made on first use */
} KemKey;

static void kem_clear(KwPubkey *base)
{
    KemKey *key = (KemKey *)base;

    EVP_PKEY_CTX_free(key->contexts[0]);
    EVP_PKEY_CTX_free(key->contexts[1]);
    EVP_PKEY_free(key->pair.pkey);
}

static EVP_PKEY_CTX *context(KemKey *key, bool decapsulate)
{
    EVP_PKEY_CTX *ctx = key->contexts[decapsulate];

    if (ctx) {
        return ctx;
    }
    ctx = EVP_PKEY_CTX_new_from_pkey(NULL, key->pair.pkey, NULL);
    if (ctx && (decapsulate ? EVP_PKEY_decapsulate_init(ctx, NULL) :
                              EVP_PKEY_encapsulate_init(ctx, NULL)) <= 0) {
        EVP_PKEY_CTX_free(ctx);
        ctx = NULL;
    }
    key->contexts[decapsulate] = ctx;
    return ctx;
}

static enum kw_status encapsulate(KemKey *key, KwPubkeyJob *job)
{
    size_t secret = key->pair.base.row->secret_bytes;
    size_t ciphertext = key->pair.base.row->ciphertext_bytes;

    if (!key->pair.pkey) {
        return KW_STATUS_BAD_KEY;
    }
    if (!kw_result_fits(job, secret + ciphertext)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    return kw_internal_unless(
        context(key, false) &&
        EVP_PKEY_encapsulate(context(key, false), job->out + secret,
                             &ciphertext, job->out, &secret) > 0);
}

/* A ciphertext that was changed gives another secret, and no error. */
static enum kw_status decapsulate(KemKey *key, KwPubkeyJob *job)
{
    if (job->in_length != key->pair.base.row->ciphertext_bytes) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (!kw_result_fits(job, key->pair.base.row->secret_bytes)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    return kw_internal_unless(context(key, true) &&
                              EVP_PKEY_decapsulate(context(key, true), job->out,
                                                   &job->out_length, job->in,
                                                   job->in_length) > 0);
}

static enum kw_status kem_run(KwPubkey *base, KwPubkeyJob *job)
{
    KemKey *key = (KemKey *)base;

    switch (job->info->operation) {
    case KW_ENCAPSULATE:
        return encapsulate(key, job);
    case KW_DECAPSULATE:
        return decapsulate(key, job);
    default:
        return kw_pair_run(&key->pair, job);
    }
}

const KwFamily kw_kem = {
    .key_size = sizeof(KemKey),
    .load = kw_pair_load,
    .clear = kem_clear,
    .run = kem_run,
    .public_key = kw_pair_public_key,
};
