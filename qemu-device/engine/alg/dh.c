/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finite-field Diffie-Hellman, on libcrypto's exponentiation. Its EVP keys
 * would recognise well-known groups and add checks that nobody asked for.
 */
#include "family.h"

typedef struct DhKey {
    KwPubkey base;
    BIGNUM *p, *g;
    BIGNUM *q, *secret; /* zero if absent */
    BIGNUM *p_minus_1;
    BN_MONT_CTX *montgomery;
} DhKey;

static bool in_range(const DhKey *key, const BIGNUM *value)
{
    return BN_cmp(value, BN_value_one()) > 0 &&
           BN_cmp(value, key->p_minus_1) < 0;
}

static bool values_valid(const DhKey *key, const KwField *fields)
{
    int bits = BN_num_bits(key->p);

    if (bits < KW_DH_MIN_BITS || bits > KW_DH_MAX_BITS || !BN_is_odd(key->p) ||
        !in_range(key, key->g)) {
        return false;
    }
    if (fields[KW_DH_Q].length && !in_range(key, key->q)) {
        return false;
    }
    return !fields[KW_DH_PRIVATE].length ||
           (!BN_is_zero(key->secret) &&
            (size_t)BN_num_bytes(key->secret) <= key->base.modulus_bytes);
}

static enum kw_status dh_load(KwPubkey *base, const KwField *fields,
                              const KwPubkeyJob *job)
{
    DhKey *key = (DhKey *)base;

    key->p = kw_field_number(&fields[KW_DH_P], false);
    key->g = kw_field_number(&fields[KW_DH_G], false);
    key->q = kw_field_number(&fields[KW_DH_Q], false);
    key->secret = kw_field_number(&fields[KW_DH_PRIVATE], true);
    key->p_minus_1 = BN_new();
    key->montgomery = BN_MONT_CTX_new();
    if (!key->p || !key->g || !key->q || !key->secret || !key->p_minus_1 ||
        !key->montgomery || !BN_sub(key->p_minus_1, key->p, BN_value_one())) {
        return KW_STATUS_INTERNAL;
    }
    base->modulus_bytes = BN_num_bytes(key->p);
    base->is_private = fields[KW_DH_PRIVATE].length;
    if (!values_valid(key, fields)) {
        return KW_STATUS_BAD_KEY;
    }
    return kw_internal_unless(
        BN_MONT_CTX_set(key->montgomery, key->p, job->bn));
}

static void dh_clear(KwPubkey *base)
{
    DhKey *key = (DhKey *)base;

    BN_MONT_CTX_free(key->montgomery);
    BN_free(key->p_minus_1);
    BN_clear_free(key->secret);
    BN_free(key->q);
    BN_free(key->g);
    BN_free(key->p);
}

static enum kw_status write_power(const DhKey *key, const BIGNUM *base,
                                  const BIGNUM *secret, BN_CTX *bn,
                                  uint8_t *out)
{
    BIGNUM *power = BN_CTX_get(bn);

    return kw_internal_unless(
        power &&
        BN_mod_exp_mont_consttime(power, base, secret, key->p, bn,
                                  key->montgomery) &&
        kw_write_number(power, out, key->base.modulus_bytes));
}

/* A short exponent is safe only in a subgroup of known prime order. */
static BIGNUM *draw_secret(const DhKey *key, BN_CTX *bn)
{
    int p_bits = BN_num_bits(key->p);
    int bits = p_bits <= 2048 ? 256 : p_bits <= 4096 ? 384 : 512;
    BIGNUM *limit;

    if (BN_is_zero(key->q)) {
        return kw_random_secret(key->p_minus_1, bn);
    }
    if (BN_num_bits(key->q) <= bits) {
        return kw_random_secret(key->q, bn);
    }
    limit = BN_CTX_get(bn);
    return limit && BN_set_bit(limit, bits) ? kw_random_secret(limit, bn) :
                                              NULL;
}

static enum kw_status dh_generate(const DhKey *key, const KwPubkeyJob *job)
{
    BIGNUM *secret = draw_secret(key, job->bn);

    if (!secret ||
        !kw_write_number(secret, job->out, key->base.modulus_bytes)) {
        return KW_STATUS_INTERNAL;
    }
    return write_power(key, key->g, secret, job->bn,
                       job->out + key->base.modulus_bytes);
}

/* KW_OP_CHECK stops after the checks of the peer's value. */
static enum kw_status dh_agree(const DhKey *key, const KwPubkeyJob *job)
{
    BIGNUM *peer = BN_CTX_get(job->bn), *check = BN_CTX_get(job->bn);

    if (!check || !BN_bin2bn(job->in, (int)job->in_length, peer)) {
        return KW_STATUS_INTERNAL;
    }
    if (!in_range(key, peer)) {
        return KW_STATUS_BAD_INPUT;
    }
    if (!BN_is_zero(key->q)) {
        if (!BN_mod_exp_mont(check, peer, key->q, key->p, job->bn,
                             key->montgomery)) {
            return KW_STATUS_INTERNAL;
        }
        if (!BN_is_one(check)) {
            return KW_STATUS_BAD_INPUT;
        }
    }
    if (job->info->opcode == KW_OP_CHECK) {
        return KW_STATUS_OK;
    }
    return write_power(key, peer, key->secret, job->bn, job->out);
}

static enum kw_status dh_run(KwPubkey *base, KwPubkeyJob *job)
{
    const DhKey *key = (DhKey *)base;

    switch (job->info->opcode) {
    case KW_OP_GENERATE:
        return dh_generate(key, job);
    case KW_OP_PUBLIC:
        return write_power(key, key->g, key->secret, job->bn, job->out);
    default:
        return dh_agree(key, job);
    }
}

const KwFamily kw_dh = {
    .key_size = sizeof(DhKey),
    .load = dh_load,
    .clear = dh_clear,
    .run = dh_run,
};
