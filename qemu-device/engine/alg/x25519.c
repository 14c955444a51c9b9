/* SPDX-License-Identifier: GPL-2.0-or-later */
/* X25519, as in RFC 7748. */
#include <openssl/core_names.h>
#include <openssl/rand.h>
#include <string.h>

#include "pair.h"

#define SIZE 32

typedef struct X25519Key {
    KwPubkey base;
    uint8_t secret[SIZE];
    EVP_PKEY_CTX *deriver; /* made on first use */
    EVP_PKEY *peer;        /* the last one */
} X25519Key;

/* A job's context imports keys. */
static void *x25519_open(const struct kw_key_info *row)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, row->openssl_type,
                                                   NULL);

    if (ctx && EVP_PKEY_fromdata_init(ctx) <= 0) {
        EVP_PKEY_CTX_free(ctx);
        return NULL;
    }
    return ctx;
}

static void x25519_close(void *ctx)
{
    EVP_PKEY_CTX_free(ctx);
}

static enum kw_status x25519_load(KwPubkey *base, const KwField *fields,
                                  const KwPubkeyJob *job)
{
    const KwField *secret = &fields[KW_STRING_PRIVATE];
    size_t public_length = fields[KW_STRING_PUBLIC].length;
    X25519Key *key = (X25519Key *)base;

    (void)job;
    if ((secret->length && secret->length != SIZE) ||
        (public_length && public_length != SIZE)) {
        return KW_STATUS_BAD_KEY;
    }
    base->is_private = secret->length;
    memcpy(key->secret, secret->bytes, secret->length);
    return KW_STATUS_OK;
}

static void x25519_clear(KwPubkey *base)
{
    X25519Key *key = (X25519Key *)base;

    EVP_PKEY_CTX_free(key->deriver);
    EVP_PKEY_free(key->peer);
}

/* libcrypto computes the public value if it is not given. */
static EVP_PKEY *import(const KwPubkeyJob *job, const uint8_t *secret,
                        const uint8_t *public)
{
    OSSL_PARAM params[3], *param = params;
    EVP_PKEY *pkey = NULL;

    if (secret) {
        *param++ = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PRIV_KEY,
                                                     (void *)secret, SIZE);
    }
    if (public) {
        *param++ = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY,
                                                     (void *)public, SIZE);
    }
    *param = OSSL_PARAM_construct_end();
    EVP_PKEY_fromdata(job->context, &pkey, EVP_PKEY_KEYPAIR, params);
    return pkey;
}

static enum kw_status write_public(const KwPubkeyJob *job,
                                   const uint8_t *secret, uint8_t *out)
{
    EVP_PKEY *pkey = import(job, secret, NULL);
    size_t length = SIZE;
    bool ok = pkey && EVP_PKEY_get_raw_public_key(pkey, out, &length);

    EVP_PKEY_free(pkey);
    return kw_internal_unless(ok);
}

static EVP_PKEY_CTX *new_deriver(const X25519Key *key, const KwPubkeyJob *job)
{
    /* Agreement never reads our own public value, so spare its computation. */
    static const uint8_t unused_public[SIZE];
    EVP_PKEY *pkey = import(job, key->secret, unused_public);
    EVP_PKEY_CTX *ctx;

    ctx = pkey ? EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL) : NULL;
    if (ctx && EVP_PKEY_derive_init(ctx) <= 0) {
        EVP_PKEY_CTX_free(ctx);
        ctx = NULL;
    }
    EVP_PKEY_free(pkey);
    return ctx;
}

/* Changing a key's value is much cheaper than importing another. */
static bool set_peer(X25519Key *key, const KwPubkeyJob *job)
{
    if (!key->peer) {
        key->peer = import(job, NULL, job->in);
    } else if (EVP_PKEY_set1_encoded_public_key(key->peer, job->in, SIZE) <=
               0) {
        return false;
    }
    return key->peer &&
           EVP_PKEY_derive_set_peer_ex(key->deriver, key->peer, 0) > 0;
}

static enum kw_status x25519_agree(X25519Key *key, const KwPubkeyJob *job,
                                   uint8_t *out)
{
    size_t length = SIZE;

    if (!key->deriver) {
        key->deriver = new_deriver(key, job);
    }
    if (!key->deriver || !set_peer(key, job)) {
        return KW_STATUS_INTERNAL;
    }
    /* This fails only for an all-zero result. */
    return EVP_PKEY_derive(key->deriver, out, &length) > 0 ?
               KW_STATUS_OK :
               KW_STATUS_BAD_INPUT;
}

/*
 * Whether the result is zero depends only on the peer's value, so an absent
 * private value, which is all zero until it is clamped, serves as well.
 */
static enum kw_status x25519_check_peer(X25519Key *key, const KwPubkeyJob *job)
{
    uint8_t unwanted[SIZE];
    enum kw_status status = x25519_agree(key, job, unwanted);

    OPENSSL_cleanse(unwanted, sizeof(unwanted));
    return status;
}

static enum kw_status x25519_run(KwPubkey *base, KwPubkeyJob *job)
{
    X25519Key *key = (X25519Key *)base;

    switch (job->info->opcode) {
    case KW_OP_GENERATE:
        return RAND_priv_bytes(job->out, SIZE) > 0 ?
                   write_public(job, job->out, job->out + SIZE) :
                   KW_STATUS_INTERNAL;
    case KW_OP_PUBLIC:
        return write_public(job, key->secret, job->out);
    case KW_OP_AGREE:
        return x25519_agree(key, job, job->out);
    default:
        return x25519_check_peer(key, job);
    }
}

const KwFamily kw_x25519 = {
    .key_size = sizeof(X25519Key),
    .open = x25519_open,
    .close = x25519_close,
    .load = x25519_load,
    .clear = x25519_clear,
    .run = x25519_run,
    .public_key = kw_pair_public_key,
};
