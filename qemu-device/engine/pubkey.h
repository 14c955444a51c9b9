/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the public-key algorithms share. They see no host memory. */
#ifndef KEYWAY_ENGINE_PUBKEY_H
#define KEYWAY_ENGINE_PUBKEY_H

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "internal.h"

#define KW_MAX_CURVE_BYTES 66

/* Costly to make, so each engine keeps them. */
struct KwCurves {
    EC_GROUP *p256, *p384, *p521;
    EVP_PKEY_CTX *x25519_importer;
};

typedef struct KwField {
    const uint8_t *bytes;
    size_t length;
} KwField;

typedef struct KwKeyParts {
    uint8_t type;
    uint8_t uses; /* 0 unless the key is in, or for, a blob */
    KwField fields[KW_KEY_FIELDS];
} KwKeyParts;

typedef struct KwPubkeyJob {
    uint8_t opcode;
    const struct kw_rsa_params *params;
    const KwCurves *curves;
    const KwVault *vault;
    BN_CTX *bn; /* wiped after the command */
    const uint8_t *in;
    size_t in_length;
    uint8_t *out;    /* KW_MAX_PUBKEY_BYTES */
    size_t out_room; /* the size of dst */
    size_t out_length;
    bool used_rsa_private_key;
} KwPubkeyJob;

typedef struct KwPubkey KwPubkey;

typedef struct KwAlgorithm {
    size_t key_size; /* of a struct that starts with a KwPubkey */
    unsigned fields;
    /* Fills in a zeroed key. clear() follows even a failure. */
    enum kw_status (*load)(KwPubkey *key, const KwField *fields,
                           const KwPubkeyJob *job);
    void (*clear)(KwPubkey *key);
    /* @opcode needs one of these capabilities; 0 if it is not for such keys. */
    uint32_t (*needed_cap)(uint8_t opcode);
    enum kw_status (*run)(KwPubkey *key, KwPubkeyJob *job);
} KwAlgorithm;

struct KwPubkey {
    KwKey base;
    const KwAlgorithm *algorithm;
    enum kw_key_type type;
    uint8_t sealed_uses; /* 0 for a key that was not sealed, and may do all */
};

extern const KwAlgorithm kw_rsa, kw_ec, kw_x25519, kw_dh;
extern const char *const kw_rsa_names[KW_KEY_FIELDS]; /* libcrypto's */

/* Checks only the key's shape. The parts point into @bytes. */
bool kw_key_split(const uint8_t *bytes, size_t length, KwKeyParts *parts);
/* Checks its values, opening it first if it is sealed. */
enum kw_status kw_key_load(const KwKeyParts *parts, const KwPubkeyJob *job,
                           KwKey **loaded);

/* Announces the result's size. Returns whether dst has room for it. */
static inline bool kw_result_fits(KwPubkeyJob *job, size_t length)
{
    job->out_length = length;
    return length <= job->out_room;
}

static inline bool kw_is_agreement(uint8_t opcode)
{
    return opcode == KW_OP_GENERATE || opcode == KW_OP_PUBLIC ||
           opcode == KW_OP_AGREE || opcode == KW_OP_CHECK;
}

static inline enum kw_status kw_internal_unless(bool ok)
{
    return ok ? KW_STATUS_OK : KW_STATUS_INTERNAL;
}

/* An absent field gives zero. Free the number with BN_clear_free(). */
BIGNUM *kw_field_number(const KwField *field, bool secret);
/* Uniform in 1 to @limit - 1, and owned by @bn. */
BIGNUM *kw_random_secret(const BIGNUM *limit, BN_CTX *bn);
bool kw_write_number(const BIGNUM *number, uint8_t *out, size_t length);
EVP_PKEY *kw_import_key(const char *algorithm, OSSL_PARAM_BLD *builder);

#endif
