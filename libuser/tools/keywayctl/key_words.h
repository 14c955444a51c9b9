/* SPDX-License-Identifier: BSD-2-Clause */
/* The words for a sealed key's type, uses and expiry. */
#ifndef KEYWAYCTL_KEY_WORDS_H
#define KEYWAYCTL_KEY_WORDS_H

#include "libuser/base/fields.h"
#include "libuser/tools/shared/cli.h"
#include "uapi/keyway_algorithms.h"

#define DEFAULT_TYPE "rsa2048"
#define ALL_USES     (~0U)

struct phrase {
	char text[256];
};

/* As --type takes it, with BITS for a size. */
struct word type_pattern(const struct kw_key_info *type);

/* Each joins words with @comma, but the last two with @last. Empty and repeated words are left out. */
struct phrase list_sealable_types(struct word (*name)(const struct kw_key_info *type),
				  const char *comma, const char *last);
struct phrase list_uses(unsigned int uses, const char *comma, const char *last);

/* Each is as the command line takes it. The parsers die on anything else. */
struct word type_word(const struct keyway_sealed_info *info);
struct phrase uses_word(unsigned int uses);
const struct kw_key_info *parse_type(const char *text, unsigned int *bits);
unsigned int parse_uses(const char *text);
struct word expiry_word(uint64_t expires);
uint64_t parse_expiry(const char *text);

/* As sysfs shows it */
struct word master_word(const struct keyway_sealed_info *info);

#endif
