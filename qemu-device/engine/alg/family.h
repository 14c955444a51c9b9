/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the families of public keys share. They see no host memory. */
#ifndef KEYWAY_ENGINE_FAMILY_H
#define KEYWAY_ENGINE_FAMILY_H

#include <endian.h>
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/sha.h>

#include "../base/buffer.h"
#include "../base/cache.h"
#include "search.h"
#include "uapi/keyway_algorithms.h"

typedef struct KwField {
    const uint8_t *bytes;
    size_t length;
} KwField;

/* What a blob binds its key to. All zero unless the key is in, or for, one. */
typedef struct KwTerms {
    uint8_t uses;
    enum kw_origin origin;
    uint64_t expires;
    uint64_t master; /* that opened it, or 0 if it is new */
} KwTerms;

/* All that the card's owner may be told of a sealed key. */
typedef struct KwKeyFacts {
    const struct kw_key_info *row;
    KwTerms terms;
    uint8_t fingerprint[SHA256_DIGEST_LENGTH]; /* only if there is a warden */
} KwKeyFacts;

typedef struct KwKeyParts {
    uint8_t type;
    KwTerms terms;
    KwField fields[KW_KEY_FIELDS];
} KwKeyParts;

/* A key from or for a blob, with room for its fields. Wipe it after use. */
typedef struct KwOpenKey {
    KwKeyParts parts;
    uint8_t secret[KW_SEALED_MAX_BYTES];
} KwOpenKey;

typedef struct KwPubkeyJob {
    const struct kw_operation_info *info;
    const union kw_params *params;
    void *context; /* from the family's open(), for the key's type */
    BN_CTX *bn;    /* wiped after the command */
    const uint8_t *in;
    size_t in_length;
    uint8_t *out;    /* written only as far as kw_result_fits() has allowed */
    size_t out_room; /* the size of dst */
    size_t out_length;
    bool used_rsa_private_key;
} KwPubkeyJob;

typedef struct KwPubkey KwPubkey;

typedef struct KwFamily {
    size_t key_size;   /* of a struct that starts with a KwPubkey */
    bool takes_params; /* and checks them; otherwise they must be zero */
    /*
     * Optional, as a pair: whatever is too costly to make for each command.
     * Each engine has its own. NULL says that libcrypto lacks the type.
     */
    void *(*open)(const struct kw_key_info *row);
    void (*close)(void *context);
    /* Fills in a zeroed key. Any clear() follows even a failure. */
    enum kw_status (*load)(KwPubkey *key, const KwField *fields,
                           const KwPubkeyJob *job);
    void (*clear)(KwPubkey *key);
    /*
     * Gets only what the row allows, and a private key where one is needed.
     * In key agreement, the peer's size and the room in dst have been checked.
     */
    enum kw_status (*run)(KwPubkey *key, KwPubkeyJob *job);
    /*
     * Optional, as a pair, for keys that are more than a private and a public
     * value. They give the fields to seal, of a loaded key and of a new one.
     */
    enum kw_status (*export)(const KwField *fields, KwPubkeyJob *job,
                             KwOpenKey *out);
    enum kw_status (*find)(KwSearch *search, unsigned bits, KwPubkeyJob *job,
                           KwOpenKey *out);
    /* For key pairs that can be sealed: libcrypto's form of the public key. */
    EVP_PKEY *(*public_key)(const struct kw_key_info *row,
                            const KwField *fields);
} KwFamily;

struct KwPubkey {
    KwKey base;
    const struct kw_key_info *row;
    const KwFamily *family;
    KwKeyFacts
        sealed; /* a key that was not sealed has no uses, but may do all */
    /* load() sets these. */
    bool is_private;
    size_t modulus_bytes; /* stands in for the sizes that the row leaves at 0 */
};

extern const KwFamily kw_rsa, kw_ec, kw_x25519, kw_dh, kw_message, kw_kem,
    kw_aes_sealing;

bool kw_rsa_can_reject_implicitly(void);

/* Announces the result's size. Returns whether dst has room for it. */
static inline bool kw_result_fits(KwPubkeyJob *job, size_t length)
{
    job->out_length = length;
    return length <= job->out_room;
}

static inline enum kw_status kw_internal_unless(bool ok)
{
    return ok ? KW_STATUS_OK : KW_STATUS_INTERNAL;
}

/*
 * Checks only the key's shape; a type with no row has one field. The parts
 * point into @bytes.
 */
bool kw_key_split(const uint8_t *bytes, size_t length, KwKeyParts *parts);
/* An absent field gives zero. Free the number with BN_clear_free(). */
BIGNUM *kw_field_number(const KwField *field, bool secret);
/* Uniform in 1 to @limit - 1, and owned by @bn. */
BIGNUM *kw_random_secret(const BIGNUM *limit, BN_CTX *bn);
bool kw_write_number(const BIGNUM *number, uint8_t *out, size_t length);
EVP_PKEY *kw_import_key(const char *algorithm, OSSL_PARAM_BLD *builder);

#endif
