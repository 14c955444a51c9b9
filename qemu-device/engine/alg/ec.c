/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * ECDSA and ECDH on curves of prime order. Key agreement uses libcrypto's
 * point arithmetic, since an EVP_PKEY would rebuild the curve for every peer.
 */
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <string.h>

#include "family.h"

#define MAX_POINT_BYTES         (1 + 2 * KW_MAX_CURVE_BYTES)
#define MAX_DER_SIGNATURE_BYTES (2 * KW_MAX_CURVE_BYTES + 16)

typedef struct EcKey {
    KwPubkey base;
    size_t size;
    BIGNUM *scalar;                  /* NULL if absent */
    uint8_t point[MAX_POINT_BYTES];  /* SEC 1 form; starts with 0 if absent */
    EVP_PKEY_CTX *signer, *verifier; /* made on first use */
} EcKey;

/* A job's context is its curve. */
static void *ec_open(const struct kw_key_info *row)
{
    return EC_GROUP_new_by_curve_name(OBJ_sn2nid(row->openssl_group));
}

static void ec_close(void *group)
{
    EC_GROUP_free(group);
}

static size_t encode_point(const EcKey *key, const uint8_t *xy, uint8_t *sec1)
{
    sec1[0] = POINT_CONVERSION_UNCOMPRESSED;
    memcpy(sec1 + 1, xy, 2 * key->size);
    return 1 + 2 * key->size;
}

/* NULL unless on the curve, which is the whole check when the cofactor is 1. */
static EC_POINT *read_point(const EcKey *key, const KwPubkeyJob *job,
                            const uint8_t *xy)
{
    const EC_GROUP *group = job->context;
    EC_POINT *point = EC_POINT_new(group);
    uint8_t sec1[MAX_POINT_BYTES];
    size_t length = encode_point(key, xy, sec1);

    if (point && !EC_POINT_oct2point(group, point, sec1, length, job->bn)) {
        EC_POINT_free(point);
        return NULL;
    }
    return point;
}

static enum kw_status ec_load(KwPubkey *base, const KwField *fields,
                              const KwPubkeyJob *job)
{
    const KwField *xy = &fields[KW_EC_POINT];
    EcKey *key = (EcKey *)base;
    const EC_GROUP *group = job->context;

    key->size = base->row->private_bytes;
    base->is_private = fields[KW_EC_PRIVATE].length;
    if (base->is_private) {
        key->scalar = kw_field_number(&fields[KW_EC_PRIVATE], true);
        if (!key->scalar) {
            return KW_STATUS_INTERNAL;
        }
        if (BN_is_zero(key->scalar) ||
            BN_cmp(key->scalar, EC_GROUP_get0_order(group)) >= 0) {
            return KW_STATUS_BAD_KEY;
        }
    }
    if (xy->length) {
        EC_POINT *point = xy->length == 2 * key->size ?
                              read_point(key, job, xy->bytes) :
                              NULL;

        if (!point) {
            return KW_STATUS_BAD_KEY;
        }
        EC_POINT_free(point);
        encode_point(key, xy->bytes, key->point);
    }
    return KW_STATUS_OK;
}

static void ec_clear(KwPubkey *base)
{
    EcKey *key = (EcKey *)base;

    EVP_PKEY_CTX_free(key->signer);
    EVP_PKEY_CTX_free(key->verifier);
    BN_clear_free(key->scalar);
}

/* Imports only the half of the key that the job needs. */
static EVP_PKEY_CTX *new_ecdsa_context(const EcKey *key, const KwPubkeyJob *job)
{
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    bool sign = job->info->opcode == KW_OP_SIGN;
    EVP_PKEY_CTX *ctx = NULL;
    EVP_PKEY *pkey = NULL;

    if (builder &&
        OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME,
                                        key->base.row->openssl_group, 0) &&
        (sign ?
             OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_PRIV_KEY,
                                    key->scalar) :
             OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY,
                                              key->point, 1 + 2 * key->size))) {
        pkey = kw_import_key("EC", builder);
    }
    if (pkey) {
        ctx = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);
    }
    if (ctx &&
        (sign ? EVP_PKEY_sign_init(ctx) : EVP_PKEY_verify_init(ctx)) <= 0) {
        EVP_PKEY_CTX_free(ctx);
        ctx = NULL;
    }
    EVP_PKEY_free(pkey);
    OSSL_PARAM_BLD_free(builder);
    return ctx;
}

static bool der_to_raw(const uint8_t *der, size_t length, uint8_t *raw,
                       size_t size)
{
    ECDSA_SIG *signature = d2i_ECDSA_SIG(NULL, &der, (long)length);
    bool ok = signature &&
              kw_write_number(ECDSA_SIG_get0_r(signature), raw, size) &&
              kw_write_number(ECDSA_SIG_get0_s(signature), raw + size, size);

    ECDSA_SIG_free(signature);
    return ok;
}

/* Returns the length, which is positive unless memory ran out. */
static int raw_to_der(const uint8_t *raw, size_t size, uint8_t *der)
{
    BIGNUM *r = BN_bin2bn(raw, (int)size, NULL);
    BIGNUM *s = BN_bin2bn(raw + size, (int)size, NULL);
    ECDSA_SIG *signature = ECDSA_SIG_new();
    int length = 0;

    if (signature && ECDSA_SIG_set0(signature, r, s)) {
        length = i2d_ECDSA_SIG(signature, &der);
    } else {
        BN_free(r);
        BN_free(s);
    }
    ECDSA_SIG_free(signature);
    return length;
}

static enum kw_status ec_sign(EcKey *key, KwPubkeyJob *job)
{
    uint8_t der[MAX_DER_SIGNATURE_BYTES];
    size_t length = sizeof(der);

    if (!job->in_length) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (!kw_result_fits(job, 2 * key->size)) {
        return KW_STATUS_SHORT_OUTPUT;
    }
    if (!key->signer) {
        key->signer = new_ecdsa_context(key, job);
    }
    return kw_internal_unless(
        key->signer &&
        EVP_PKEY_sign(key->signer, der, &length, job->in, job->in_length) > 0 &&
        der_to_raw(der, length, job->out, key->size));
}

static enum kw_status ec_verify(EcKey *key, const KwPubkeyJob *job)
{
    uint8_t der[MAX_DER_SIGNATURE_BYTES];
    size_t raw_length = 2 * key->size;
    int length;

    if (!key->point[0]) {
        return KW_STATUS_BAD_KEY;
    }
    if (job->in_length <= raw_length) {
        return KW_STATUS_BAD_LENGTH;
    }
    if (!key->verifier) {
        key->verifier = new_ecdsa_context(key, job);
    }
    length = raw_to_der(job->in, key->size, der);
    if (!key->verifier || length <= 0) {
        return KW_STATUS_INTERNAL;
    }
    if (EVP_PKEY_verify(key->verifier, der, length, job->in + raw_length,
                        job->in_length - raw_length) <= 0) {
        return KW_STATUS_BAD_SIGNATURE;
    }
    return KW_STATUS_OK;
}

/* Writes x of @scalar times @peer, or without a peer, the public point. */
static bool multiply(const EcKey *key, const KwPubkeyJob *job,
                     const BIGNUM *scalar, const EC_POINT *peer, uint8_t *out)
{
    const EC_GROUP *group = job->context;
    BIGNUM *x = BN_CTX_get(job->bn), *y = BN_CTX_get(job->bn);
    EC_POINT *product = EC_POINT_new(group);
    bool ok = y && product &&
              EC_POINT_mul(group, product, peer ? NULL : scalar, peer,
                           peer ? scalar : NULL, job->bn) &&
              EC_POINT_get_affine_coordinates(group, product, x, y, job->bn) &&
              kw_write_number(x, out, key->size) &&
              (peer || kw_write_number(y, out + key->size, key->size));

    EC_POINT_clear_free(product);
    return ok;
}

static enum kw_status ec_generate(const EcKey *key, const KwPubkeyJob *job)
{
    BIGNUM *scalar = kw_random_secret(EC_GROUP_get0_order(job->context),
                                      job->bn);

    return kw_internal_unless(
        scalar && kw_write_number(scalar, job->out, key->size) &&
        multiply(key, job, scalar, NULL, job->out + key->size));
}

/* KW_OP_CHECK stops after the check of the peer's point. */
static enum kw_status ec_agree(const EcKey *key, const KwPubkeyJob *job)
{
    EC_POINT *peer = read_point(key, job, job->in);
    bool ok;

    if (!peer) {
        return KW_STATUS_BAD_INPUT;
    }
    ok = job->info->opcode == KW_OP_CHECK ||
         multiply(key, job, key->scalar, peer, job->out);
    EC_POINT_free(peer);
    return kw_internal_unless(ok);
}

static enum kw_status ec_run(KwPubkey *base, KwPubkeyJob *job)
{
    EcKey *key = (EcKey *)base;

    switch (job->info->opcode) {
    case KW_OP_SIGN:
        return ec_sign(key, job);
    case KW_OP_VERIFY:
        return ec_verify(key, job);
    case KW_OP_GENERATE:
        return ec_generate(key, job);
    case KW_OP_PUBLIC:
        return kw_internal_unless(
            multiply(key, job, key->scalar, NULL, job->out));
    default:
        return ec_agree(key, job);
    }
}

static EVP_PKEY *ec_public_key(const struct kw_key_info *row,
                               const KwField *fields)
{
    const EcKey sizes = { .size = row->private_bytes };
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    uint8_t sec1[MAX_POINT_BYTES];
    EVP_PKEY *pkey = NULL;

    if (builder && fields[KW_EC_POINT].length == row->public_bytes &&
        OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME,
                                        row->openssl_group, 0) &&
        OSSL_PARAM_BLD_push_octet_string(
            builder, OSSL_PKEY_PARAM_PUB_KEY, sec1,
            encode_point(&sizes, fields[KW_EC_POINT].bytes, sec1))) {
        pkey = kw_import_key(row->openssl_type, builder);
    }
    OSSL_PARAM_BLD_free(builder);
    return pkey;
}

const KwFamily kw_ec = {
    .key_size = sizeof(EcKey),
    .open = ec_open,
    .close = ec_close,
    .load = ec_load,
    .clear = ec_clear,
    .run = ec_run,
    .public_key = ec_public_key,
};
