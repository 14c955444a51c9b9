/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Signatures of whole messages: RFC 8032's pure Ed25519, and ML-DSA. */
#include <sodium.h>

#include "pair.h"

typedef struct MessageKey {
    KwPair pair;
    EVP_MD_CTX *contexts[2]; /* to sign and verify; made on first use */
    bool has_sodium_key;
    uint8_t sodium_key[crypto_sign_ed25519_SECRETKEYBYTES];
} MessageKey;

static void message_clear(KwPubkey *base)
{
    MessageKey *key = (MessageKey *)base;

    EVP_MD_CTX_free(key->contexts[0]);
    EVP_MD_CTX_free(key->contexts[1]);
    EVP_PKEY_free(key->pair.pkey);
}

static bool params_valid(const struct kw_key_info *row,
                         const struct kw_message_params *params)
{
    if (!kw_is_zero(params->reserved, sizeof(params->reserved))) {
        return false;
    }
    if (params->prehashed) {
        return params->prehashed == 1 && row->prehash_bytes &&
               !params->context_length;
    }
    return params->context_length <= row->max_context_bytes;
}

/* Starting a context again with no key is much the quicker. */
static EVP_MD_CTX *start(MessageKey *key, const KwPubkeyJob *job, bool verify)
{
    size_t length = job->params->message.context_length;
    int prehashed = job->params->message.prehashed;
    OSSL_PARAM all[] = {
        OSSL_PARAM_octet_string("context-string",
                                (void *)(job->in + job->in_length - length),
                                length),
        OSSL_PARAM_int("mu", &prehashed),
        OSSL_PARAM_END,
    };
    OSSL_PARAM *params = key->pair.base.row->max_context_bytes ? all : NULL;
    EVP_MD_CTX *ctx = key->contexts[verify] ?: EVP_MD_CTX_new();
    EVP_PKEY *pkey = key->contexts[verify] ? NULL : key->pair.pkey;

    if (ctx && (verify ? EVP_DigestVerifyInit_ex : EVP_DigestSignInit_ex)(
                   ctx, NULL, NULL, NULL, NULL, pkey, params) <= 0) {
        EVP_MD_CTX_free(ctx);
        ctx = NULL;
    }
    key->contexts[verify] = ctx;
    return ctx;
}

/*
 * libsodium signs twice as fast. libcrypto still verifies, since libsodium
 * refuses some odd signatures that a program accepts without the card.
 */
static bool sign_ed25519(MessageKey *key, KwPubkeyJob *job)
{
    size_t half = sizeof(key->sodium_key) / 2;
    EVP_PKEY *pkey = key->pair.pkey;

    key->has_sodium_key =
        key->has_sodium_key ||
        (EVP_PKEY_get_raw_private_key(pkey, key->sodium_key, &half) &&
         EVP_PKEY_get_raw_public_key(pkey, key->sodium_key + half, &half));
    return key->has_sodium_key &&
           !crypto_sign_ed25519_detached(job->out, NULL, job->in,
                                         job->in_length, key->sodium_key);
}

static enum kw_status message_run(KwPubkey *base, KwPubkeyJob *job)
{
    const struct kw_key_info *row = base->row;
    bool verify = job->info->operation == KW_VERIFY;
    size_t signature = verify ? row->signature_bytes : 0, length;
    MessageKey *key = (MessageKey *)base;
    const struct kw_message_params *params;
    EVP_MD_CTX *ctx;

    if (!verify && job->info->operation != KW_SIGN) {
        return kw_pair_run(&key->pair, job);
    }
    params = &job->params->message;
    if (!params_valid(row, params)) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (!key->pair.pkey) {
        return KW_STATUS_BAD_KEY;
    }
    length = job->in_length - signature - params->context_length;
    if (job->in_length < signature + params->context_length ||
        (params->prehashed && length != row->prehash_bytes)) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (!verify && !kw_result_fits(job, row->signature_bytes)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    if (!verify && row->type == KW_KEY_ED25519) {
        return kw_internal_unless(sign_ed25519(key, job));
    }

    ctx = start(key, job, verify);
    if (!ctx) {
        return KW_STATUS_INTERNAL;
    }
    if (!verify) {
        return kw_internal_unless(EVP_DigestSign(ctx, job->out,
                                                 &job->out_length, job->in,
                                                 length) > 0);
    }
    if (EVP_DigestVerify(ctx, job->in, signature, job->in + signature,
                         length) <= 0) {
        return KW_STATUS_BAD_SIGNATURE;
    }
    return KW_STATUS_OK;
}

const KwFamily kw_message = {
    .key_size = sizeof(MessageKey),
    .takes_params = true,
    .load = kw_pair_load,
    .clear = message_clear,
    .run = message_run,
    .public_key = kw_pair_public_key,
};
