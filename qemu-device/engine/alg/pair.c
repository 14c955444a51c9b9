/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads and makes the keys of Ed25519, ML-DSA and ML-KEM. */
#include <openssl/core_names.h>
#include <openssl/rand.h>
#include <string.h>

#include "pair.h"

static EVP_PKEY *make(const struct kw_key_info *row, const char *name,
                      KwField value)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, row->openssl_type,
                                                   NULL);
    OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(name, (void *)value.bytes, value.length),
        OSSL_PARAM_END,
    };
    EVP_PKEY *pkey = NULL;

    /* Importing a seed would also test the key, which doubles the cost. */
    if (ctx && name == row->openssl_seed) {
        if (EVP_PKEY_keygen_init(ctx) > 0 &&
            EVP_PKEY_CTX_set_params(ctx, params) > 0) {
            EVP_PKEY_generate(ctx, &pkey);
        }
    } else if (ctx && EVP_PKEY_fromdata_init(ctx) > 0) {
        EVP_PKEY_fromdata(ctx, &pkey, EVP_PKEY_KEYPAIR, params);
    }
    EVP_PKEY_CTX_free(ctx);
    return pkey;
}

static EVP_PKEY *from_private(const struct kw_key_info *row, KwField value)
{
    return make(row, row->openssl_seed ?: OSSL_PKEY_PARAM_PRIV_KEY, value);
}

EVP_PKEY *kw_pair_public_key(const struct kw_key_info *row,
                             const KwField *fields)
{
    return make(row, OSSL_PKEY_PARAM_PUB_KEY, fields[KW_STRING_PUBLIC]);
}

static bool write_public(const KwPair *pair, EVP_PKEY *pkey, uint8_t *out)
{
    return pkey &&
           EVP_PKEY_get_octet_string_param(pkey, OSSL_PKEY_PARAM_PUB_KEY, out,
                                           pair->base.row->public_bytes, NULL);
}

static bool has_public(const KwPair *pair, KwField public)
{
    uint8_t computed[KW_MAX_PUBLIC_BYTES];

    return write_public(pair, pair->pkey, computed) &&
           !memcmp(computed, public.bytes, public.length);
}

static bool is_absent_or(KwField field, size_t length)
{
    return !field.length || field.length == length;
}

/* A public value that did not belong to the private one could give it away. */
enum kw_status kw_pair_load(KwPubkey *key, const KwField *fields,
                            const KwPubkeyJob *job)
{
    KwField private = fields[KW_STRING_PRIVATE];
    KwField public = fields[KW_STRING_PUBLIC];
    KwField expanded = fields[KW_STRING_EXPANDED];
    const struct kw_key_info *row = key->row;
    KwPair *pair = (KwPair *)key;

    (void)job;
    if (!is_absent_or(private, row->private_bytes) ||
        !is_absent_or(public, row->public_bytes) ||
        !is_absent_or(expanded, private.length ? 0 : row->expanded_bytes)) {
        return KW_STATUS_BAD_KEY;
    }
    key->is_private = private.length || expanded.length;
    if (private.length) {
        pair->pkey = from_private(row, private);
    } else if (expanded.length) {
        pair->pkey = make(row, OSSL_PKEY_PARAM_PRIV_KEY, expanded);
    } else if (public.length) {
        pair->pkey = kw_pair_public_key(row, fields);
    } else {
        return KW_STATUS_OK;
    }
    if (!pair->pkey ||
        (key->is_private && public.length && !has_public(pair, public))) {
        return KW_STATUS_BAD_KEY;
    }
    return KW_STATUS_OK;
}

enum kw_status kw_pair_run(KwPair *pair, KwPubkeyJob *job)
{
    const struct kw_key_info *row = pair->base.row;
    EVP_PKEY *pkey = NULL;
    bool ok;

    if (job->info->operation == KW_PUBLIC) {
        return kw_internal_unless(write_public(pair, pair->pkey, job->out));
    }
    if (RAND_priv_bytes(job->out, row->private_bytes) > 0) {
        pkey = from_private(row, (KwField){ job->out, row->private_bytes });
    }
    ok = write_public(pair, pkey, job->out + row->private_bytes);
    EVP_PKEY_free(pkey);
    return kw_internal_unless(ok);
}
