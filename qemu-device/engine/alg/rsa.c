/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RSA: raw, PKCS#1 v1.5, PSS and OAEP. libcrypto does all the padding. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/rsa.h>
#include <string.h>

#include "family.h"

#define MAX_MODULUS_BYTES (KW_RSA_MAX_BITS / 8)
#define PREMASTER_BYTES   48

#define IMPLICIT_REJECTION "implicit-rejection" /* libcrypto has it from 3.2 */

/* libcrypto refuses a public operation that exceeds both. */
#define SHORT_MODULUS_BITS  3072
#define SHORT_EXPONENT_BITS 64

typedef struct RsaKey {
    KwPubkey base;
    BIGNUM *n, *e;
    EVP_PKEY *pkey;
    /*
     * For a key that libcrypto finds too long, the same modulus with the
     * exponent 1. It pads and checks, and raise_to_e() does the rest.
     */
    EVP_PKEY *padder;
    /* Set up for the last command, since the next is usually alike. */
    EVP_PKEY_CTX *ctx;
    uint8_t ctx_opcode;
    struct kw_rsa_params ctx_params;
} RsaKey;

static const struct {
    const char *name;
    size_t size;
} hashes[] = {
    [KW_HASH_SHA1] = { "SHA1", 20 },
    [KW_HASH_SHA224] = { "SHA224", 28 },
    [KW_HASH_SHA256] = { "SHA256", 32 },
    [KW_HASH_SHA384] = { "SHA384", 48 },
    [KW_HASH_SHA512] = { "SHA512", 64 },
    [KW_HASH_SHA512_224] = { "SHA512-224", 28 },
    [KW_HASH_SHA512_256] = { "SHA512-256", 32 },
    [KW_HASH_SHA3_224] = { "SHA3-224", 28 },
    [KW_HASH_SHA3_256] = { "SHA3-256", 32 },
    [KW_HASH_SHA3_384] = { "SHA3-384", 48 },
    [KW_HASH_SHA3_512] = { "SHA3-512", 64 },
};

static const char *const names[KW_KEY_FIELDS] = {
    [KW_RSA_N] = OSSL_PKEY_PARAM_RSA_N,
    [KW_RSA_E] = OSSL_PKEY_PARAM_RSA_E,
    [KW_RSA_D] = OSSL_PKEY_PARAM_RSA_D,
    [KW_RSA_P] = OSSL_PKEY_PARAM_RSA_FACTOR1,
    [KW_RSA_Q] = OSSL_PKEY_PARAM_RSA_FACTOR2,
    [KW_RSA_DP] = OSSL_PKEY_PARAM_RSA_EXPONENT1,
    [KW_RSA_DQ] = OSSL_PKEY_PARAM_RSA_EXPONENT2,
    [KW_RSA_QINV] = OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
};

static EVP_PKEY *import(const BIGNUM *const *values, unsigned count)
{
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    EVP_PKEY *pkey;
    bool ok = builder;

    for (unsigned i = 0; ok && i < count; i++) {
        ok = OSSL_PARAM_BLD_push_BN(builder, names[i], values[i]);
    }
    pkey = ok ? kw_import_key("RSA", builder) : NULL;
    OSSL_PARAM_BLD_free(builder);
    return pkey;
}

static bool below(const BIGNUM *value, const BIGNUM *limit)
{
    return !BN_is_zero(value) && BN_cmp(value, limit) < 0;
}

static bool crt_values_valid(BIGNUM *const *values, BN_CTX *bn)
{
    const BIGNUM *p = values[KW_RSA_P], *q = values[KW_RSA_Q];
    BIGNUM *product = BN_CTX_get(bn);

    return below(values[KW_RSA_DP], p) && below(values[KW_RSA_DQ], q) &&
           below(values[KW_RSA_QINV], p) && product &&
           BN_mul(product, p, q, bn) && !BN_cmp(product, values[KW_RSA_N]);
}

/* Returns how many values the key has, or 0 if they cannot be a key. */
static unsigned count_values(BIGNUM *const *values, const KwField *fields,
                             BN_CTX *bn)
{
    const BIGNUM *n = values[KW_RSA_N], *e = values[KW_RSA_E];
    bool has_crt = false;

    if (BN_num_bits(n) < KW_RSA_MIN_BITS || BN_num_bits(n) > KW_RSA_MAX_BITS ||
        !BN_is_odd(n) || !BN_is_odd(e) || BN_is_one(e) || !below(e, n)) {
        return 0;
    }
    for (int i = KW_RSA_P; i <= KW_RSA_QINV; i++) {
        has_crt |= !BN_is_zero(values[i]);
    }
    if (!fields[KW_RSA_D].length && !has_crt) {
        return KW_RSA_E + 1;
    }
    if (!below(values[KW_RSA_D], n)) {
        return 0;
    }
    if (!has_crt) {
        return KW_RSA_D + 1;
    }
    return crt_values_valid(values, bn) ? KW_RSA_QINV + 1 : 0;
}

static enum kw_status adopt_values(RsaKey *key, BIGNUM *const *values,
                                   unsigned count)
{
    key->n = BN_dup(values[KW_RSA_N]);
    key->e = BN_dup(values[KW_RSA_E]);
    key->pkey = import((const BIGNUM *const *)values, count);
    if (!key->n || !key->e || !key->pkey) {
        return KW_STATUS_INTERNAL;
    }
    key->base.modulus_bytes = BN_num_bytes(key->n);
    key->base.is_private = count > KW_RSA_D;

    if (BN_num_bits(key->n) > SHORT_MODULUS_BITS &&
        BN_num_bits(key->e) > SHORT_EXPONENT_BITS) {
        const BIGNUM *identity[] = { key->n, BN_value_one() };

        key->padder = import(identity, KW_RSA_E + 1);
        return kw_internal_unless(key->padder);
    }
    return KW_STATUS_OK;
}

/* free_values() follows even a failure. */
static enum kw_status read_values(const KwField *fields, BIGNUM **values)
{
    bool ok = true;

    for (int i = 0; i < KW_KEY_FIELDS; i++) {
        values[i] = kw_field_number(&fields[i], i >= KW_RSA_D);
        ok = ok && values[i];
    }
    return kw_internal_unless(ok);
}

static void free_values(BIGNUM **values)
{
    for (int i = 0; i < KW_KEY_FIELDS; i++) {
        BN_clear_free(values[i]);
    }
}

static enum kw_status rsa_load(KwPubkey *base, const KwField *fields,
                               const KwPubkeyJob *job)
{
    BIGNUM *values[KW_KEY_FIELDS];
    enum kw_status status = read_values(fields, values);

    if (!status) {
        unsigned count = count_values(values, fields, job->bn);

        status = count ? adopt_values((RsaKey *)base, values, count) :
                         KW_STATUS_BAD_KEY;
    }
    free_values(values);
    return status;
}

static void rsa_clear(KwPubkey *base)
{
    RsaKey *key = (RsaKey *)base;

    EVP_PKEY_CTX_free(key->ctx);
    EVP_PKEY_free(key->padder);
    EVP_PKEY_free(key->pkey);
    BN_free(key->e);
    BN_free(key->n);
}

static bool params_valid(uint8_t opcode, const struct kw_rsa_params *params)
{
    bool signature = opcode == KW_OP_SIGN || opcode == KW_OP_VERIFY;
    bool both_hashes = params->hash && params->mgf1_hash;

    if (params->reserved0 ||
        !kw_is_zero(params->reserved1, sizeof(params->reserved1)) ||
        params->hash >= KW_ROWS(hashes) ||
        params->mgf1_hash >= KW_ROWS(hashes) ||
        (params->salt_length && params->padding != KW_PADDING_PSS) ||
        (params->label_length && params->padding != KW_PADDING_OAEP) ||
        ((params->tls_version || params->tls_version2) &&
         params->padding != KW_PADDING_TLS)) {
        return false;
    }
    switch (params->padding) {
    case KW_PADDING_NONE:
        return !signature && !params->hash && !params->mgf1_hash;
    case KW_PADDING_PKCS1:
        return (signature || !params->hash) && !params->mgf1_hash;
    case KW_PADDING_PSS:
        return signature && both_hashes &&
               (opcode == KW_OP_VERIFY ||
                le16toh(params->salt_length) != KW_SALT_ANY);
    case KW_PADDING_OAEP:
        return !signature && both_hashes;
    case KW_PADDING_TLS:
        return opcode == KW_OP_RSA_DECRYPT && params->tls_version &&
               !params->hash && !params->mgf1_hash;
    case KW_PADDING_IMPLICIT:
        return opcode == KW_OP_RSA_DECRYPT && !params->hash &&
               !params->mgf1_hash;
    default:
        return false;
    }
}

bool kw_rsa_can_reject_implicitly(void)
{
    EVP_ASYM_CIPHER *cipher = EVP_ASYM_CIPHER_fetch(NULL, "RSA", NULL);
    bool can = OSSL_PARAM_locate_const(
        EVP_ASYM_CIPHER_settable_ctx_params(cipher), IMPLICIT_REJECTION);

    EVP_ASYM_CIPHER_free(cipher);
    return can;
}

static bool set_label(EVP_PKEY_CTX *ctx, const KwPubkeyJob *job)
{
    size_t length = le16toh(job->params->rsa.label_length);
    OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL,
                                (void *)(job->in + job->in_length - length),
                                length),
        OSSL_PARAM_END,
    };

    return !length || EVP_PKEY_CTX_set_params(ctx, params) > 0;
}

static OSSL_PARAM hash_param(const char *name, uint8_t hash)
{
    return OSSL_PARAM_construct_utf8_string(name, (char *)hashes[hash].name, 0);
}

static bool init_context(EVP_PKEY_CTX *ctx, const KwPubkeyJob *job)
{
    static const int modes[] = {
        [KW_PADDING_NONE] = RSA_NO_PADDING,
        [KW_PADDING_PKCS1] = RSA_PKCS1_PADDING,
        [KW_PADDING_PSS] = RSA_PKCS1_PSS_PADDING,
        [KW_PADDING_OAEP] = RSA_PKCS1_OAEP_PADDING,
        [KW_PADDING_TLS] = RSA_PKCS1_WITH_TLS_PADDING,
        [KW_PADDING_IMPLICIT] = RSA_PKCS1_PADDING,
    };
    const struct kw_rsa_params *rsa = &job->params->rsa;
    int mode = modes[rsa->padding], salt = le16toh(rsa->salt_length);
    unsigned version = le16toh(rsa->tls_version);
    unsigned version2 = le16toh(rsa->tls_version2);
    OSSL_PARAM params[6], *param = params;
    unsigned implicit = rsa->padding == KW_PADDING_IMPLICIT;

    *param++ = OSSL_PARAM_construct_int(OSSL_PKEY_PARAM_PAD_MODE, &mode);
    if (rsa->hash) {
        *param++ = hash_param(OSSL_PKEY_PARAM_DIGEST, rsa->hash);
    }
    if (rsa->mgf1_hash) {
        *param++ = hash_param(OSSL_PKEY_PARAM_MGF1_DIGEST, rsa->mgf1_hash);
    }
    if (rsa->padding == KW_PADDING_PSS) {
        salt = salt == KW_SALT_ANY ? RSA_PSS_SALTLEN_AUTO : salt;
        *param++ = OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_PSS_SALTLEN,
                                            &salt);
    }
    if (rsa->padding == KW_PADDING_TLS) {
        *param++ = OSSL_PARAM_construct_uint(
            OSSL_ASYM_CIPHER_PARAM_TLS_CLIENT_VERSION, &version);
        *param++ = OSSL_PARAM_construct_uint(
            OSSL_ASYM_CIPHER_PARAM_TLS_NEGOTIATED_VERSION, &version2);
    }
    if (job->info->opcode == KW_OP_RSA_DECRYPT) {
        *param++ = OSSL_PARAM_construct_uint(IMPLICIT_REJECTION, &implicit);
    }
    *param = OSSL_PARAM_construct_end();

    switch (job->info->opcode) {
    case KW_OP_RSA_ENCRYPT:
        return EVP_PKEY_encrypt_init_ex(ctx, params) > 0;
    case KW_OP_RSA_DECRYPT:
        return EVP_PKEY_decrypt_init_ex(ctx, params) > 0;
    case KW_OP_SIGN:
        return EVP_PKEY_sign_init_ex(ctx, params) > 0;
    default:
        return EVP_PKEY_verify_init_ex(ctx, params) > 0;
    }
}

static bool prepare_context(RsaKey *key, const KwPubkeyJob *job)
{
    bool pad_only = key->padder && !(job->info->traits & KW_NEEDS_PRIVATE);

    /* Verification can replace "any salt length" with the one that it found. */
    if (key->ctx_opcode != job->info->opcode ||
        le16toh(job->params->rsa.salt_length) == KW_SALT_ANY ||
        memcmp(&key->ctx_params, &job->params->rsa, sizeof(key->ctx_params)) !=
            0) {
        EVP_PKEY_CTX_free(key->ctx);
        key->ctx_opcode = 0;
        key->ctx = EVP_PKEY_CTX_new_from_pkey(
            NULL, pad_only ? key->padder : key->pkey, NULL);
        if (!key->ctx || !init_context(key->ctx, job)) {
            return false;
        }
        key->ctx_opcode = job->info->opcode;
        key->ctx_params = job->params->rsa;
    }
    return set_label(key->ctx, job);
}

/* Widens or narrows a number to the modulus's size. */
static enum kw_status read_residue(const RsaKey *key, const KwPubkeyJob *job,
                                   size_t length, uint8_t *residue)
{
    BIGNUM *value = BN_CTX_get(job->bn);

    if (!value || !BN_bin2bn(job->in, (int)length, value)) {
        return KW_STATUS_INTERNAL;
    }
    if (BN_cmp(value, key->n) >= 0) {
        return KW_STATUS_BAD_INPUT;
    }
    return kw_internal_unless(
        kw_write_number(value, residue, key->base.modulus_bytes));
}

static bool raise_to_e(const RsaKey *key, BN_CTX *bn, uint8_t *residue)
{
    BIGNUM *base = BN_CTX_get(bn), *power = BN_CTX_get(bn);

    return power && BN_bin2bn(residue, (int)key->base.modulus_bytes, base) &&
           BN_mod_exp(power, base, key->e, key->n, bn) &&
           kw_write_number(power, residue, key->base.modulus_bytes);
}

static size_t padding_overhead(const struct kw_rsa_params *params)
{
    return params->padding == KW_PADDING_OAEP ?
               2 * hashes[params->hash].size + 2 :
               RSA_PKCS1_PADDING_SIZE;
}

static enum kw_status rsa_encrypt(RsaKey *key, KwPubkeyJob *job, size_t length,
                                  uint8_t *residue)
{
    const uint8_t *message = job->in;

    if (job->params->rsa.padding == KW_PADDING_NONE) {
        enum kw_status status = length ?
                                    read_residue(key, job, length, residue) :
                                    KW_STATUS_BAD_LENGTH;

        if (status) {
            return status;
        }
        message = residue;
        length = key->base.modulus_bytes;
    } else if (length + padding_overhead(&job->params->rsa) >
               key->base.modulus_bytes) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (!kw_result_fits(job, key->base.modulus_bytes)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    return kw_internal_unless(
        prepare_context(key, job) &&
        EVP_PKEY_encrypt(key->ctx, job->out, &job->out_length, message,
                         length) > 0 &&
        (!key->padder || raise_to_e(key, job->bn, job->out)));
}

/*
 * With good input, this is the key's fault: libcrypto finds no blinding factor
 * for a modulus that has many small factors.
 */
static enum kw_status private_failure(void)
{
    return ERR_GET_REASON(ERR_peek_error()) == ERR_R_MALLOC_FAILURE ?
               KW_STATUS_INTERNAL :
               KW_STATUS_BAD_KEY;
}

static enum kw_status rsa_decrypt(RsaKey *key, KwPubkeyJob *job, size_t length,
                                  uint8_t *residue, uint8_t *message)
{
    bool raw = job->params->rsa.padding == KW_PADDING_NONE;
    bool tls = job->params->rsa.padding == KW_PADDING_TLS;
    size_t result_length = key->base.modulus_bytes;
    enum kw_status status;

    if (raw ? !length :
              length != key->base.modulus_bytes ||
                  padding_overhead(&job->params->rsa) > length) {
        return KW_STATUS_BAD_LENGTH;
    }
    status = read_residue(key, job, length, residue);
    if (status) {
        return status;
    }
    if ((raw && !kw_result_fits(job, key->base.modulus_bytes)) ||
        (tls && !kw_result_fits(job, PREMASTER_BYTES))) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    if (!prepare_context(key, job)) {
        return KW_STATUS_INTERNAL;
    }
    job->used_rsa_private_key = true;
    if (EVP_PKEY_decrypt(key->ctx, message, &result_length, residue,
                         key->base.modulus_bytes) <= 0) {
        return raw || tls ? private_failure() : KW_STATUS_BAD_TAG;
    }
    if (!kw_result_fits(job, result_length)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    memcpy(job->out, message, result_length);
    return KW_STATUS_OK;
}

static bool digest_fits(const RsaKey *key, const struct kw_rsa_params *params,
                        size_t length)
{
    size_t salt = le16toh(params->salt_length);
    size_t encoded_size = (BN_num_bits(key->n) - 1 + 7) / 8;

    if (!params->hash) {
        return length &&
               length + RSA_PKCS1_PADDING_SIZE <= key->base.modulus_bytes;
    }
    return length == hashes[params->hash].size &&
           (salt == KW_SALT_ANY || length + salt + 2 <= encoded_size);
}

static enum kw_status rsa_sign(RsaKey *key, KwPubkeyJob *job)
{
    if (!digest_fits(key, &job->params->rsa, job->in_length)) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (!kw_result_fits(job, key->base.modulus_bytes)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    if (!prepare_context(key, job)) {
        return KW_STATUS_INTERNAL;
    }
    job->used_rsa_private_key = true;
    if (EVP_PKEY_sign(key->ctx, job->out, &job->out_length, job->in,
                      job->in_length) <= 0) {
        return private_failure();
    }
    return KW_STATUS_OK;
}

static enum kw_status rsa_verify(RsaKey *key, KwPubkeyJob *job,
                                 uint8_t *residue)
{
    size_t digest_length = job->in_length - key->base.modulus_bytes;
    enum kw_status status;

    if (job->in_length < key->base.modulus_bytes ||
        !digest_fits(key, &job->params->rsa, digest_length)) {
        return KW_STATUS_BAD_LENGTH;
    }
    status = read_residue(key, job, key->base.modulus_bytes, residue);
    if (status) {
        return status == KW_STATUS_BAD_INPUT ? KW_STATUS_BAD_SIGNATURE : status;
    }
    if (!prepare_context(key, job) ||
        (key->padder && !raise_to_e(key, job->bn, residue))) {
        return KW_STATUS_INTERNAL;
    }
    if (EVP_PKEY_verify(key->ctx, residue, key->base.modulus_bytes,
                        job->in + key->base.modulus_bytes,
                        digest_length) <= 0) {
        return KW_STATUS_BAD_SIGNATURE;
    }
    return KW_STATUS_OK;
}

static enum kw_status rsa_run(KwPubkey *base, KwPubkeyJob *job)
{
    size_t label = le16toh(job->params->rsa.label_length);
    uint8_t residue[MAX_MODULUS_BYTES], message[MAX_MODULUS_BYTES];
    RsaKey *key = (RsaKey *)base;
    enum kw_status status;

    if (!params_valid(job->info->opcode, &job->params->rsa) ||
        (base->row->type == KW_KEY_RSA_PSS &&
         job->params->rsa.padding != KW_PADDING_PSS)) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (label > job->in_length) {
        return KW_STATUS_BAD_LENGTH;
    }

    switch (job->info->opcode) {
    case KW_OP_RSA_ENCRYPT:
        status = rsa_encrypt(key, job, job->in_length - label, residue);
        break;
    case KW_OP_RSA_DECRYPT:
        status = rsa_decrypt(key, job, job->in_length - label, residue,
                             message);
        OPENSSL_cleanse(message, sizeof(message));
        break;
    case KW_OP_SIGN:
        status = rsa_sign(key, job);
        break;
    default:
        status = rsa_verify(key, job, residue);
    }
    OPENSSL_cleanse(residue, sizeof(residue));
    return status;
}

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
static enum kw_status write_values(BIGNUM *const *values, KwOpenKey *out)
{
    static const unsigned as_wide_as[KW_KEY_FIELDS] = {
        [KW_RSA_N] = KW_RSA_N,  [KW_RSA_E] = KW_RSA_E,
        [KW_RSA_D] = KW_RSA_N,  [KW_RSA_P] = KW_RSA_P,
        [KW_RSA_Q] = KW_RSA_Q,  [KW_RSA_DP] = KW_RSA_P,
        [KW_RSA_DQ] = KW_RSA_Q, [KW_RSA_QINV] = KW_RSA_P,
    };
    uint8_t *next = out->secret;
    bool ok = true;

    _Static_assert(sizeof(out->secret) / KW_KEY_FIELDS >= MAX_MODULUS_BYTES,
                   "every value must fit");
    for (unsigned i = 0; ok && i < KW_KEY_FIELDS; i++) {
        size_t width = BN_num_bytes(values[as_wide_as[i]]);

        out->parts.fields[i] = (KwField){ next, width };
        ok = kw_write_number(values[i], next, width);
        next += width;
    }
    return kw_internal_unless(ok);
}

static enum kw_status rsa_export(const KwField *fields, KwPubkeyJob *job,
                                 KwOpenKey *out)
{
    BIGNUM *values[KW_KEY_FIELDS];
    enum kw_status status = read_values(fields, values);

    if (!status) {
        status = rsa_is_consistent(values, job->bn) ?
                     write_values(values, out) :
                     KW_STATUS_BAD_KEY;
    }
    free_values(values);
    return status;
}

static enum kw_status rsa_find(KwSearch *search, unsigned bits,
                               KwPubkeyJob *job, KwOpenKey *out)
{
    BIGNUM *values[KW_KEY_FIELDS];
    enum kw_status status;
    EVP_PKEY *pkey;

    status = kw_search_take(search, bits, &pkey);
    for (unsigned i = 0; !status && i < KW_KEY_FIELDS; i++) {
        values[i] = BN_CTX_get(job->bn);
        status = kw_internal_unless(
            values[i] && EVP_PKEY_get_bn_param(pkey, names[i], &values[i]));
    }
    EVP_PKEY_free(pkey);
    return status ? status : write_values(values, out);
}

/* The same for RSA-PSS, or importing a key as that would undo a revocation. */
static EVP_PKEY *rsa_public_key(const struct kw_key_info *row,
                                const KwField *fields)
{
    BIGNUM *n = kw_field_number(&fields[KW_RSA_N], false);
    BIGNUM *e = kw_field_number(&fields[KW_RSA_E], false);
    const BIGNUM *values[] = { [KW_RSA_N] = n, [KW_RSA_E] = e };
    EVP_PKEY *pkey = n && e ? import(values, KW_ROWS(values)) : NULL;

    BN_free(n);
    BN_free(e);
    return pkey;
}

const KwFamily kw_rsa = {
    .key_size = sizeof(RsaKey),
    .takes_params = true,
    .load = rsa_load,
    .clear = rsa_clear,
    .run = rsa_run,
    .export = rsa_export,
    .find = rsa_find,
    .public_key = rsa_public_key,
};
