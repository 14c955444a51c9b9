// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <openssl/pem.h>
#include <stdarg.h>
#include <string.h>

#include "key_sealed.h"
#include "keywayctl.h"
#include "libuser/common/pkey.h"

const char *const use_names[USE_COUNT] = { "sign", "decrypt", "agree" };

static const char *const type_names[] = {
	[KEYWAY_KEY_RSA] = "rsa",
	[KEYWAY_KEY_P256] = "p256",
	[KEYWAY_KEY_P384] = "p384",
	[KEYWAY_KEY_P521] = "p521",
};

PRINTF_LIKE(2, 3) static bool refuse(struct sealed_file *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(file->refusal, sizeof(file->refusal), format, arguments);
	va_end(arguments);
	return false;
}

bool sealed_load(const char *path, struct sealed_file *file)
{
	const struct found *found = &file->found;
	int error;

	*file = (struct sealed_file){};
	error = input_load(path, &file->input);
	if (error)
		return refuse(file, "%s", input_strerror(error));
	file->found = key_find(&file->input);
	if (found->kind == CONTENT_PRIVATE && found->count[CONTENT_SEALED])
		return refuse(file, "has an ordinary private key first, which programs would use");
	if (found->kind == CONTENT_NOTHING && found->fault)
		return refuse(file, "%s", found->fault);
	if (found->kind != CONTENT_SEALED)
		return refuse(file, "is not a sealed key: it holds %s", found_description(found));

	error = keyway_sealed_inspect(found->key.bytes, found->key.length, &file->info);
	if (error == -EPROTO)
		return refuse(file,
			      "is a sealed key of format %u, which this keywayctl does not know",
			      file->info.version);
	if (error && found->fault)
		return refuse(file, "%s", found->fault);
	return !error || refuse(file, "cannot be used: %s", keyway_strerror(error));
}

struct sealed_file sealed_read(const char *path)
{
	struct sealed_file file;

	if (!sealed_load(path, &file))
		die(EXIT_FAILURE, "%s %s", file.input.name, file.refusal);
	return file;
}

void sealed_free(struct sealed_file *file)
{
	key_block_wipe(&file->found.key);
	input_wipe(&file->input);
}

struct keyway_field sealed_blob(const struct sealed_file *file)
{
	return (struct keyway_field){ file->found.key.bytes, file->found.key.length };
}

int sealed_prove(struct keyway_field blob)
{
	struct keyway *keyway;
	int error = keyway_open_dev(&keyway);

	if (error)
		return error;
	error = keyway_sealed_check(keyway, blob.data, blob.length);
	keyway_close(keyway);
	return error;
}

char *sealed_to_pem(const void *blob, size_t length)
{
	BIO *memory = allocated(BIO_new(BIO_s_mem()));
	char *text, *copy = NULL;

	if (PEM_write_bio(memory, KEYWAY_SEALED_PEM, "", blob, length) > 0) {
		length = BIO_get_mem_data(memory, &text);
		copy = strndup(text, length);
	}
	BIO_free(memory);
	return allocated(copy);
}

EVP_PKEY *sealed_public_key(const struct sealed_file *file)
{
	EVP_PKEY *key = pkey_from_public_fields(file->info.type, file->info.fields);

	if (!key)
		die(EXIT_FAILURE, "%s: %s", file->input.name, keyway_strerror(-EILSEQ));
	return key;
}

struct word type_word(const struct keyway_sealed_info *info)
{
	struct word word;

	if (info->type == KEYWAY_KEY_RSA)
		snprintf(word.text, sizeof(word.text), "rsa%zu",
			 number_bits(info->fields[KEYWAY_RSA_N]));
	else
		snprintf(word.text, sizeof(word.text), "%s", type_names[info->type]);
	return word;
}

struct word uses_word(unsigned int uses)
{
	struct word word = {};
	char *end = word.text;

	for (int i = 0; i < USE_COUNT; i++) {
		if (uses & (1U << i))
			end = stpcpy(stpcpy(end, *word.text ? "," : ""), use_names[i]);
	}
	return word;
}

struct word master_word(const struct keyway_sealed_info *info)
{
	struct word word;

	snprintf(word.text, sizeof(word.text), "%016" PRIx64, info->master);
	return word;
}

enum keyway_key_type parse_type(const char *text, unsigned int *bits)
{
	const char *rsa = type_names[KEYWAY_KEY_RSA];

	*bits = 0;
	for (int type = KEYWAY_KEY_P256; type <= KEYWAY_KEY_P521; type++) {
		if (!strcasecmp(text, type_names[type]))
			return type;
	}
	if (strncasecmp(text, rsa, strlen(rsa)) != 0 || !isdigit((unsigned char)text[strlen(rsa)]))
		die(EXIT_USAGE,
		    "--type takes p256, p384, p521, or rsa and a size, as in rsa2048; not '%s'",
		    text);
	*bits = parse_whole("the size of an RSA key", text + strlen(rsa), KW_RSA_MIN_BITS,
			    KW_RSA_MAX_BITS);
	if (*bits % 8)
		die(EXIT_USAGE, "the size of an RSA key must be a multiple of 8, not %u", *bits);
	return KEYWAY_KEY_RSA;
}

static unsigned int use_named(const char *name, size_t length)
{
	for (int i = 0; i < USE_COUNT; i++) {
		if (strlen(use_names[i]) == length && !strncmp(name, use_names[i], length))
			return 1U << i;
	}
	die(EXIT_USAGE, "--use takes sign, decrypt or agree, with commas; not '%.*s'", (int)length,
	    name);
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
