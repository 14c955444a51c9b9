/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keys and verdicts in words. None of the words are the guest's. */
#ifndef KEYWAYD_DESCRIBE_H
#define KEYWAYD_DESCRIBE_H

#include <json-c/json.h>

#include "../../engine/warden.h"

typedef struct Word {
    char text[2 * SHA256_DIGEST_LENGTH + 1];
} Word;

Word fingerprint_word(const uint8_t *fingerprint);
Word master_word(uint64_t fingerprint);
Word time_word(uint64_t seconds);
/* NULL if @status is no refusal of a sealed key. */
const char *refusal_reason(enum kw_status status);
const char *operation_word(enum kw_operation operation);

void add_text(json_object *object, const char *name, const char *text);
void add_count(json_object *object, const char *name, uint64_t count);
void add_key(json_object *object, const KwKeyFacts *facts);

#endif
