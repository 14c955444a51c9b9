/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a key's bytes to its fields, and on to libcrypto's numbers and keys. */
#include <string.h>

#include "family.h"

bool kw_key_split(const uint8_t *bytes, size_t length, KwKeyParts *parts)
{
    struct kw_key_header header;
    size_t offset = sizeof(header);
    const struct kw_key_info *row;
    unsigned fields;

    if (length < sizeof(header)) {
        return false;
    }
    memcpy(&header, bytes, sizeof(header));
    row = kw_key_info(header.type);
    if (!kw_is_zero(header.reserved, sizeof(header.reserved))) {
        return false;
    }
    fields = row ? row->fields : 1;
    *parts = (KwKeyParts){ .type = header.type };
    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        KwField *field = &parts->fields[i];

        *field = (KwField){ bytes + offset, le16toh(header.length[i]) };
        offset += field->length;
        if (offset > length || (field->length && i >= fields)) {
            return false;
        }
    }
    return offset == length;
}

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
