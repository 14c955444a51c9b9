/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that give a blob. */
#include <string.h>

#include "blob.h"
#include "seal.h"
#include "warden.h"

/*
 * The fields of a key that is a private and a public value of fixed sizes. They
 * come from GENERATE or PUBLIC, run with a dst that is inside the card.
 */
static enum kw_status export_pair(const KwKeyTypes *types, KwPubkey *key,
                                  const KwField *given, const KwPubkeyJob *job,
                                  KwOpenKey *out)
{
    bool generate = job->info->operation == KW_GENERATE_SEALED;
    const KwField *secret = &given[KW_EC_PRIVATE], *point = &given[KW_EC_POINT];
    size_t size = key->row->private_bytes, point_size = key->row->public_bytes;
    size_t length = secret->length < size ? secret->length : size;
    uint8_t *pair = out->secret;
    KwPubkeyJob inner = {
        .info = &kw_operations[generate ? KW_GENERATE : KW_PUBLIC],
        .bn = job->bn,
        .out = generate ? pair : pair + size,
        .out_room = size + point_size,
    };
    enum kw_status status = kw_key_run(types, key, &inner);

    out->parts.fields[KW_EC_PRIVATE] = (KwField){ pair, size };
    out->parts.fields[KW_EC_POINT] = (KwField){ pair + size, point_size };
    if (status || generate) {
        return status;
    }
    /* An expanded key is private too, but a blob has no room for one. */
    if (!length ||
        (point->length && memcmp(point->bytes, pair + size, point_size) != 0)) {
        return KW_STATUS_BAD_KEY;
    }
    /* The key has loaded, so any bytes that this leaves out are zero. */
    memcpy(pair + size - length, secret->bytes + secret->length - length,
           length);
    return KW_STATUS_OK;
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

static bool params_valid(const struct kw_seal_params *params,
                         const struct kw_key_info *row, bool with_bits)
{
    unsigned bits = le16toh(params->rsa_bits);

    if (params->reserved0 ||
        !kw_is_zero(params->reserved1, sizeof(params->reserved1)) ||
        !kw_key_takes_uses(row, params->uses)) {
        return false;
    }
    if (!with_bits) {
        return !bits;
    }
    return bits >= row->min_bits && bits <= row->max_bits && bits % 8 == 0;
}

/* For SEAL and GENERATE_SEALED. @out starts as all zero. */
static enum kw_status make_key(const KwKeyTypes *types, const KwVault *vault,
                               const KwKeyParts *key, KwPubkeyJob *job,
                               KwOpenKey *out)
{
    bool generate = job->info->operation == KW_GENERATE_SEALED;
    const struct kw_seal_params *params = &job->params->seal;
    const struct kw_key_info *row = kw_key_info(key->type);
    const KwFamily *family;
    enum kw_status status;
    KwKey *loaded;

    /* Above all a sealed key, which has no row, and would gain new uses. */
    if (!row || !row->operations[job->info->operation].capability ||
        (generate && has_fields(key))) {
        return KW_STATUS_BAD_KEY;
    }
    family = kw_key_family(types, key->type);
    if (!family || !params_valid(params, row, generate && family->find)) {
        return KW_STATUS_BAD_COMMAND;
    }
    out->parts.type = key->type;
    out->parts.terms = (KwTerms){
        .uses = params->uses,
        .origin = generate ? KW_ORIGIN_GENERATED : KW_ORIGIN_IMPORTED,
        .expires = le32toh(params->expires),
    };
    if (generate && family->find) {
        return family->find(vault->search, le16toh(params->rsa_bits), job, out);
    }

    status = kw_key_load(types, vault, key, job, &loaded);
    if (status) {
        return status;
    }
    status = family->export ?
                 family->export(key->fields, job, out) :
                 export_pair(types, (KwPubkey *)loaded, key->fields, job, out);
    loaded->destroy(loaded);
    return status;
}

static enum kw_status seal(const KwKeyTypes *types, const KwVault *vault,
                           const KwKeyParts *parts, KwPubkeyJob *job)
{
    const KwFamily *family = kw_key_family(types, parts->type);
    KwKeyFacts facts = { 0 };
    enum kw_status status;

    status = family ? kw_warden_identify(vault, family, parts, &facts) :
                      KW_STATUS_BAD_COMMAND;
    if (status) {
        return status;
    }
    status = kw_warden_judge(vault, &facts);
    if (!status && job->info->operation == KW_SEAL && vault->warden &&
        vault->warden->forbids_import) {
        status = KW_STATUS_FORBIDDEN;
    }
    if (!status) {
        status = kw_blob_make(vault, parts, job);
    }
    return kw_warden_note(vault, job->info, status, &facts);
}

enum kw_status kw_sealing_run(const KwKeyTypes *types, const KwVault *vault,
                              const KwKeyParts *key, KwPubkeyJob *job)
{
    KwOpenKey opened = { 0 };
    enum kw_status status;

    if (job->info->operation != KW_RESEAL) {
        status = make_key(types, vault, key, job, &opened);
    } else if (!kw_is_zero(job->params, sizeof(*job->params))) {
        status = KW_STATUS_BAD_COMMAND;
    } else if (key->type != KW_KEY_SEALED) {
        status = KW_STATUS_BAD_KEY;
    } else {
        status = kw_blob_open(vault, &key->fields[0], true, &opened);
    }
    status = status ? kw_warden_note(vault, job->info, status, NULL) :
                      seal(types, vault, &opened.parts, job);
    explicit_bzero(&opened, sizeof(opened));
    return status;
}
