/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between a key's fields and libcrypto's numbers and keys. */
#include "family.h"

BIGNUM *kw_field_number(const KwField *field, bool secret)
{
    /* "Secure" also makes libcrypto wipe the copies that it makes. */
    BIGNUM *number = secret ? BN_secure_new() : BN_new();

    if (!number || !BN_bin2bn(field->bytes, (int)field->length, number)) {
        BN_free(number);
        return NULL;
    }
    if (secret) {
        BN_set_flags(number, BN_FLG_CONSTTIME);
    }
    return number;
}

BIGNUM *kw_random_secret(const BIGNUM *limit, BN_CTX *bn)
{
    BIGNUM *secret = BN_CTX_get(bn);

    do {
        if (!secret || !BN_priv_rand_range(secret, limit)) {
            return NULL;
        }
    } while (BN_is_zero(secret));
    BN_set_flags(secret, BN_FLG_CONSTTIME);
    return secret;
}

bool kw_write_number(const BIGNUM *number, uint8_t *out, size_t length)
{
    return BN_bn2binpad(number, out, (int)length) >= 0;
}

EVP_PKEY *kw_import_key(const char *algorithm, OSSL_PARAM_BLD *builder)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
    OSSL_PARAM *params = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY *pkey = NULL;

    if (ctx && params && EVP_PKEY_fromdata_init(ctx) > 0) {
        EVP_PKEY_fromdata(ctx, &pkey, EVP_PKEY_KEYPAIR, params);
    }
    OSSL_PARAM_free(params);
    EVP_PKEY_CTX_free(ctx);
    return pkey;
}
