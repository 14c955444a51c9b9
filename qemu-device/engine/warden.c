/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The say that a card's owner has in what is done with sealed keys. */
#include <openssl/x509.h>
#include <time.h>

#include "warden.h"

/* The digest of the SubjectPublicKeyInfo, which has only one spelling. */
static bool take_fingerprint(EVP_PKEY *key, uint8_t *fingerprint)
{
    uint8_t *der = NULL;
    int length = key ? i2d_PUBKEY(key, &der) : 0;
    bool ok = length > 0 && SHA256(der, length, fingerprint);

    OPENSSL_free(der);
    return ok;
}

enum kw_status kw_warden_identify(const KwVault *vault, const KwFamily *family,
                                  const KwKeyParts *parts, KwKeyFacts *facts)
{
    EVP_PKEY *key;
    bool ok;

    facts->row = kw_key_info(parts->type);
    facts->terms = parts->terms;
    if (!vault->warden) {
        return KW_STATUS_OK;
    }
    if (!family->public_key) {
        KwField name = parts->fields[KW_STRING_PUBLIC];

        return kw_internal_unless(
            SHA256(name.bytes, name.length, facts->fingerprint));
    }
    key = family->public_key(facts->row, parts->fields);
    ok = take_fingerprint(key, facts->fingerprint);
    EVP_PKEY_free(key);
    return kw_internal_unless(ok);
}

enum kw_status kw_warden_judge(const KwVault *vault, const KwKeyFacts *facts)
{
    if (vault->warden && vault->warden->is_revoked(facts->fingerprint)) {
        return KW_STATUS_REVOKED;
    }
    if (facts->terms.expires && (uint64_t)time(NULL) >= facts->terms.expires) {
        return KW_STATUS_EXPIRED;
    }
    return KW_STATUS_OK;
}

enum kw_status kw_warden_note(const KwVault *vault,
                              const struct kw_operation_info *operation,
                              enum kw_status status, const KwKeyFacts *facts)
{
    if (vault && vault->warden) {
        vault->warden->note(operation, status, facts);
    }
    return status;
}
