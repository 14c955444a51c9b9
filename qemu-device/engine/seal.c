/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that give a blob. */
#include <string.h>

#include "sealed.h"

/* Whether d undoes e, tried on a random number. */
static bool exponents_match(BIGNUM *const *values, BN_CTX *bn)
{
    const BIGNUM *n = values[KW_RSA_N];
    BIGNUM *message = kw_random_secret(n, bn);
    BIGNUM *power = BN_CTX_get(bn), *root = BN_CTX_get(bn);

    return message && root &&
           BN_mod_exp(power, message, values[KW_RSA_E], n, bn) &&
           BN_mod_exp(root, power, values[KW_RSA_D], n, bn) &&
           !BN_cmp(root, message);
}

static bool are_inverses(const BIGNUM *a, const BIGNUM *b,
                         const BIGNUM *modulus, BN_CTX *bn)
{
    BIGNUM *product = BN_CTX_get(bn);

    return product && BN_mod_mul(product, a, b, modulus, bn) &&
           BN_is_one(product);
}

static bool factor_matches(BIGNUM *const *values, unsigned factor,
                           unsigned exponent, BN_CTX *bn)
{
    BIGNUM *order = BN_CTX_get(bn);

    return order && BN_sub(order, values[factor], BN_value_one()) &&
           are_inverses(values[KW_RSA_E], values[KW_RSA_D], order, bn) &&
           are_inverses(values[KW_RSA_E], values[exponent], order, bn);
}

/* libcrypto's check tests for primes, which can take seconds. */
static bool rsa_is_consistent(BIGNUM *const *values, BN_CTX *bn)
{
    if (!BN_is_zero(values[KW_RSA_P]) &&
        !(factor_matches(values, KW_RSA_P, KW_RSA_DP, bn) &&
          factor_matches(values, KW_RSA_Q, KW_RSA_DQ, bn) &&
          are_inverses(values[KW_RSA_Q], values[KW_RSA_QINV], values[KW_RSA_P],
                       bn))) {
        return false;
    }
    return !BN_is_zero(values[KW_RSA_D]) && exponents_match(values, bn);
}

/* Values have fixed widths, so that a blob's length tells nothing of them. */
static enum kw_status make_rsa_blob(BIGNUM *const *values, uint8_t uses,
                                    KwPubkeyJob *job)
{
    static const unsigned as_wide_as[KW_KEY_FIELDS] = {
        [KW_RSA_N] = KW_RSA_N,  [KW_RSA_E] = KW_RSA_E,
        [KW_RSA_D] = KW_RSA_N,  [KW_RSA_P] = KW_RSA_P,
        [KW_RSA_Q] = KW_RSA_Q,  [KW_RSA_DP] = KW_RSA_P,
        [KW_RSA_DQ] = KW_RSA_Q, [KW_RSA_QINV] = KW_RSA_P,
    };
    uint8_t bytes[KW_KEY_FIELDS][KW_RSA_MAX_BITS / 8];
    KwKeyParts parts = { .type = KW_KEY_RSA, .uses = uses };
    enum kw_status status;
    bool ok = true;

    for (unsigned i = 0; ok && i < KW_KEY_FIELDS; i++) {
        size_t width = BN_num_bytes(values[as_wide_as[i]]);

        parts.fields[i] = (KwField){ bytes[i], width };
        ok = kw_write_number(values[i], bytes[i], width);
    }
    status = ok ? kw_blob_make(&parts, job) : KW_STATUS_INTERNAL;
    explicit_bzero(bytes, sizeof(bytes));
    return status;
}

static enum kw_status seal_rsa(const KwKeyParts *key, uint8_t uses,
                               KwPubkeyJob *job)
{
    BIGNUM *values[KW_KEY_FIELDS];
    enum kw_status status;
    bool ok = true;

    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        values[i] = kw_field_number(&key->fields[i], i >= KW_RSA_D);
        ok = ok && values[i];
    }
    if (!ok) {
        status = KW_STATUS_INTERNAL;
    } else if (rsa_is_consistent(values, job->bn)) {
        status = make_rsa_blob(values, uses, job);
    } else {
        status = KW_STATUS_BAD_KEY;
    }
    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        BN_clear_free(values[i]);
    }
    return status;
}

static enum kw_status generate_rsa(unsigned bits, uint8_t uses,
                                   KwPubkeyJob *job)
{
    BIGNUM *values[KW_KEY_FIELDS];
    enum kw_status status;
    EVP_PKEY *pkey;

    status = kw_search_take(job->vault->search, bits, &pkey);
    for (unsigned i = 0; !status && i < KW_KEY_FIELDS; i++) {
        values[i] = BN_CTX_get(job->bn);
        status = kw_internal_unless(
            values[i] &&
            EVP_PKEY_get_bn_param(pkey, kw_rsa_names[i], &values[i]));
    }
    EVP_PKEY_free(pkey);
    return status ? status : make_rsa_blob(values, uses, job);
}

/* Completes @pair, a scalar and then its point, for a key that has a scalar. */
static enum kw_status fill_in_scalar(const KwKeyParts *key, size_t size,
                                     uint8_t *pair)
{
    const KwField *scalar = &key->fields[KW_EC_PRIVATE];
    const KwField *point = &key->fields[KW_EC_POINT];
    size_t length = scalar->length < size ? scalar->length : size;

    if (point->length && memcmp(point->bytes, pair, 2 * size) != 0) {
        return KW_STATUS_BAD_KEY;
    }
    memmove(pair + size, pair, 2 * size);
    memset(pair, 0, size);
    /* It is below the order, so any bytes that this leaves out are zero. */
    memcpy(pair + size - length, scalar->bytes + scalar->length - length,
           length);
    return KW_STATUS_OK;
}

/* Runs GENERATE or PUBLIC with a dst that is inside the card. */
static enum kw_status seal_ec(KwPubkey *loaded, const KwKeyParts *key,
                              uint8_t uses, KwPubkeyJob *job)
{
    bool generate = job->opcode == KW_OP_GENERATE_SEALED;
    uint8_t pair[3 * KW_MAX_CURVE_BYTES];
    KwPubkeyJob inner = {
        .opcode = generate ? KW_OP_GENERATE : KW_OP_PUBLIC,
        .curves = job->curves,
        .bn = job->bn,
        .out = pair,
        .out_room = sizeof(pair),
    };
    enum kw_status status = kw_ec.run(loaded, &inner);
    size_t size = inner.out_length / (generate ? 3 : 2);
    KwKeyParts parts = {
        .type = key->type,
        .uses = uses,
        .fields[KW_EC_PRIVATE] = { pair, size },
        .fields[KW_EC_POINT] = { pair + size, 2 * size },
    };

    if (!status && !generate) {
        status = fill_in_scalar(key, size, pair);
    }
    if (!status) {
        status = kw_blob_make(&parts, job);
    }
    explicit_bzero(pair, sizeof(pair));
    return status;
}

static enum kw_status reseal(const KwKeyParts *key, KwPubkeyJob *job)
{
    enum kw_status status;
    KwOpenedKey opened;

    if (key->type != KW_KEY_SEALED) {
        return KW_STATUS_BAD_KEY;
    }
    status = kw_blob_open(&key->fields[0], job, &opened);
    if (!status) {
        status = kw_blob_make(&opened.parts, job);
    }
    explicit_bzero(&opened, sizeof(opened));
    return status;
}

static bool has_fields(const KwKeyParts *key)
{
    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        if (key->fields[i].length) {
            return true;
        }
    }
    return false;
}

static bool params_valid(const struct kw_seal_params *params, uint8_t type,
                         bool with_bits)
{
    unsigned bits = le16toh(params->rsa_bits);

    if (params->reserved0 ||
        !kw_is_zero(params->reserved1, sizeof(params->reserved1)) ||
        !kw_uses_valid(type, params->uses)) {
        return false;
    }
    if (!with_bits) {
        return !bits;
    }
    return bits >= KW_RSA_MIN_BITS && bits <= KW_RSA_MAX_BITS && bits % 8 == 0;
}

enum kw_status kw_sealing_run(const KwKeyParts *key,
                              const struct kw_seal_params *params,
                              KwPubkeyJob *job)
{
    bool generate = job->opcode == KW_OP_GENERATE_SEALED;
    bool rsa = key->type == KW_KEY_RSA;
    enum kw_status status;
    KwKey *loaded;

    if (job->opcode == KW_OP_RESEAL) {
        return kw_is_zero(params, sizeof(*params)) ? reseal(key, job) :
                                                     KW_STATUS_BAD_COMMAND;
    }
    /* Above all a sealed key, which would gain new uses. */
    if (!kw_possible_uses(key->type) || (generate && has_fields(key))) {
        return KW_STATUS_BAD_KEY;
    }
    if (!params_valid(params, key->type, generate && rsa)) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (generate && rsa) {
        return generate_rsa(le16toh(params->rsa_bits), params->uses, job);
    }

    status = kw_key_load(key, job, &loaded);
    if (status) {
        return status;
    }
    status = rsa ? seal_rsa(key, params->uses, job) :
                   seal_ec((KwPubkey *)loaded, key, params->uses, job);
    loaded->destroy(loaded);
    return status;
}
