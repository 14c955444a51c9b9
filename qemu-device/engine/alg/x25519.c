/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * X25519, as in RFC 7748. Most keys are used once, and libsodium, unlike
 * libcrypto, has nothing to set up for each.
 */
#include <openssl/rand.h>
#include <sodium.h>
#include <string.h>

#include "pair.h"

#define SIZE crypto_scalarmult_curve25519_BYTES

typedef struct X25519Key {
    KwPubkey base;
    uint8_t secret[SIZE];
} X25519Key;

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

static enum kw_status write_public(const uint8_t *secret, uint8_t *out)
{
    return kw_internal_unless(!crypto_scalarmult_curve25519_base(out, secret));
}

/* This fails only for an all-zero result. */
static enum kw_status x25519_agree(const X25519Key *key, const KwPubkeyJob *job,
                                   uint8_t *out)
{
    int failed = crypto_scalarmult_curve25519(out, key->secret, job->in);

    return failed ? KW_STATUS_BAD_INPUT : KW_STATUS_OK;
}

/*
 * Whether the result is zero depends only on the peer's value, so an absent
 * private value, which is all zero until it is clamped, serves as well.
 */
static enum kw_status x25519_check_peer(const X25519Key *key,
                                        const KwPubkeyJob *job)
{
    uint8_t unwanted[SIZE];
    enum kw_status status = x25519_agree(key, job, unwanted);

    OPENSSL_cleanse(unwanted, sizeof(unwanted));
    return status;
}

static enum kw_status x25519_run(KwPubkey *base, KwPubkeyJob *job)
{
    const X25519Key *key = (X25519Key *)base;

    switch (job->info->opcode) {
    case KW_OP_GENERATE:
        return RAND_priv_bytes(job->out, SIZE) > 0 ?
                   write_public(job->out, job->out + SIZE) :
                   KW_STATUS_INTERNAL;
    case KW_OP_PUBLIC:
        return write_public(key->secret, job->out);
    case KW_OP_AGREE:
        return x25519_agree(key, job, job->out);
    default:
        return x25519_check_peer(key, job);
    }
}

const KwFamily kw_x25519 = {
    .key_size = sizeof(X25519Key),
    .load = x25519_load,
    .run = x25519_run,
    .public_key = kw_pair_public_key,
};
