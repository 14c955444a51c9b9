/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keys and verdicts in words. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "describe.h"

Word fingerprint_word(const uint8_t *fingerprint)
{
    Word word;

    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++) {
        snprintf(word.text + 2 * i, 3, "%02x", fingerprint[i]);
    }
    return word;
}

Word master_word(uint64_t fingerprint)
{
    Word word = { "none" };

    if (fingerprint) {
        snprintf(word.text, sizeof(word.text), "%016" PRIx64, fingerprint);
    }
    return word;
}

Word time_word(uint64_t seconds)
{
    Word word = { "" };
    struct tm utc;

    if (gmtime_r(&(time_t){ (time_t)seconds }, &utc)) {
        strftime(word.text, sizeof(word.text), "%FT%TZ", &utc);
    }
    return word;
}

const char *refusal_reason(enum kw_status status)
{
    switch (status) {
    case KW_STATUS_REVOKED:
        return "revoked";
    case KW_STATUS_EXPIRED:
        return "expired";
    case KW_STATUS_FORBIDDEN:
        return "forbidden";
    case KW_STATUS_OTHER_MASTER:
        return "other-master-key";
    case KW_STATUS_BAD_BLOB:
        return "damaged";
    default:
        return NULL;
    }
}

const char *operation_word(enum kw_operation operation)
{
    static const char *const words[KW_OPERATIONS] = {
        [KW_ENCRYPT] = "encrypt",
        [KW_DECRYPT] = "decrypt",
        [KW_SIGN] = "sign",
        [KW_VERIFY] = "verify",
        [KW_GENERATE] = "generate",
        [KW_PUBLIC] = "public",
        [KW_AGREE] = "agree",
        [KW_CHECK] = "check",
        [KW_ENCAPSULATE] = "encapsulate",
        [KW_DECAPSULATE] = "decapsulate",
        [KW_SEAL] = "import",
        [KW_GENERATE_SEALED] = "generate",
        [KW_RESEAL] = "reseal",
    };

    return words[operation];
}

/* Each takes the NULL that json-c gives when memory runs out. */
static void add(json_object *object, const char *name, json_object *value)
{
    if (!object || json_object_object_add(object, name, value)) {
        json_object_put(value);
    }
}

void add_text(json_object *object, const char *name, const char *text)
{
    add(object, name, json_object_new_string(text));
}

void add_count(json_object *object, const char *name, uint64_t count)
{
    add(object, name, json_object_new_uint64(count));
}

void add_key(json_object *object, const KwKeyFacts *facts)
{
    json_object *uses = json_object_new_array();

    kw_for_each(use, kw_uses) {
        if (uses && facts->terms.uses & use->bit) {
            json_object_array_add(uses, json_object_new_string(use->name));
        }
    }
    add_text(object, "public_key_sha256",
             fingerprint_word(facts->fingerprint).text);
    add_text(object, "type", facts->row->name);
    add(object, "uses", uses);
    add_text(object, "origin", kw_origin_names[facts->terms.origin]);
    if (facts->terms.expires) {
        add_text(object, "expires", time_word(facts->terms.expires).text);
    }
    if (facts->terms.master) {
        add_text(object, "master_key", master_word(facts->terms.master).text);
    }
}
