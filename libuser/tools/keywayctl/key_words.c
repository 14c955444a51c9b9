// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "key_words.h"

static bool has_sizes(const struct kw_key_info *type)
{
	return type->family == KW_FAMILY_RSA;
}

static struct phrase join(const struct word *words, size_t count, const char *comma,
			  const char *last)
{
	struct phrase phrase = {};

	for (size_t i = 0; i < count; i++) {
		const char *separator = i == count - 1 ? last : comma;
		size_t used = strlen(phrase.text);

		snprintf(phrase.text + used, sizeof(phrase.text) - used, "%s%s", i ? separator : "",
			 words[i].text);
	}
	return phrase;
}

struct word type_pattern(const struct kw_key_info *type)
{
	return word_printf("%s%s", type->name, has_sizes(type) ? "BITS" : "");
}

struct phrase list_sealable_types(struct word (*name)(const struct kw_key_info *type),
				  const char *comma, const char *last)
{
	struct word words[KW_ROWS(kw_key_types)];
	size_t count = 0;

	kw_for_each(type, kw_key_types) {
		size_t first = 0;

		words[count] = name(type);
		while (strcmp(words[first].text, words[count].text) != 0)
			first++;
		count += type->uses && *words[count].text && first == count;
	}
	return join(words, count, comma, last);
}

struct phrase list_uses(unsigned int uses, const char *comma, const char *last)
{
	struct word words[KW_ROWS(kw_uses)];
	size_t count = 0;

	kw_for_each(use, kw_uses) {
		if (uses & use->bit)
			words[count++] = word_printf("%s", use->name);
	}
	return join(words, count, comma, last);
}

struct word type_word(const struct keyway_sealed_info *info)
{
	const struct kw_key_info *type = kw_key_info(info->type);

	if (has_sizes(type))
		return word_printf("%s%zu", type->name, number_bits(info->fields[0]));
	return type_pattern(type);
}

struct phrase uses_word(unsigned int uses)
{
	return list_uses(uses, ",", ",");
}

struct word master_word(const struct keyway_sealed_info *info)
{
	return word_printf("%016" PRIx64, info->master);
}

static unsigned int parse_bits(const struct kw_key_info *type, const char *text)
{
	struct word what = word_printf("the size of an %s key", type->title);
	unsigned int bits = parse_whole(what.text, text, type->min_bits, type->max_bits);

	if (bits % 8)
		die(EXIT_USAGE, "%s must be a multiple of 8, not %u", what.text, bits);
	return bits;
}

const struct kw_key_info *parse_type(const char *text, unsigned int *bits)
{
	kw_for_each(type, kw_key_types) {
		size_t length = strlen(type->name);

		if (!type->uses || strncasecmp(text, type->name, length) != 0)
			continue;
		if (has_sizes(type) ? isdigit((unsigned char)text[length]) : !text[length]) {
			*bits = has_sizes(type) ? parse_bits(type, text + length) : 0;
			if (type->family == KW_FAMILY_AES)
				*bits = type->max_bits;
			return type;
		}
	}
	die(EXIT_USAGE, "--type takes %s, as in " DEFAULT_TYPE "; not '%s'",
	    list_sealable_types(type_pattern, ", ", " or ").text, text);
}

static unsigned int use_named(const char *name, size_t length)
{
	kw_for_each(use, kw_uses) {
		if (strlen(use->name) == length && !strncmp(name, use->name, length))
			return use->bit;
	}
	die(EXIT_USAGE, "--use takes %s, with commas; not '%.*s'",
	    list_uses(ALL_USES, ", ", " or ").text, (int)length, name);
}

unsigned int parse_uses(const char *text)
{
	unsigned int uses = 0;

	do {
		size_t length = strcspn(text, ",");

		uses |= use_named(text, length);
		text += length;
	} while (*text++);
	return uses;
}

struct word expiry_word(uint64_t expires)
{
	time_t seconds = (time_t)expires;
	struct word word = { "never" };
	struct tm utc;

	if (expires && gmtime_r(&seconds, &utc))
		strftime(word.text, sizeof(word.text), "%FT%TZ", &utc);
	return word;
}

uint64_t parse_expiry(const char *text)
{
	struct tm utc = {};
	const char *rest = strptime(text, "%F", &utc);
	int day = utc.tm_mday;
	time_t seconds;

	if (rest && *rest)
		rest = strptime(rest, "T%TZ", &utc);
	seconds = timegm(&utc);
	/* timegm() takes 30 February for a day in March. */
	if (!rest || *rest || utc.tm_mday != day || seconds <= 0 || seconds > UINT32_MAX)
		die(EXIT_USAGE,
		    "--expires takes a time in UTC before 2106, such as 2030-01-31 or 2030-01-31T12:00:00Z, not '%s'",
		    text);
	return seconds;
}
