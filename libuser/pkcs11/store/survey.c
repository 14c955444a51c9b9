// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "object/attributes.h"
#include "store.h"
#include "survey.h"

#define MAX_LABEL 64

static struct token_survey *current;

/* In place of the module's, which writes to standard error. */
void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(current->problem, sizeof(current->problem), format, arguments);
	va_end(arguments);
}

static struct keyway_field clear_attribute(const struct record *record, CK_ATTRIBUTE_TYPE wanted)
{
	struct keyway_field list = record_clear(record), value;
	CK_ATTRIBUTE_TYPE type;

	while (attribute_next(&list, &type, &value))
		if (type == wanted)
			return value;
	return BYTES("", 0);
}

static void name_key(const struct record *record, char *name, size_t size)
{
	struct keyway_field label = clear_attribute(record, CKA_LABEL);

	snprintf(name, size, "key \"%.*s\"", (int)MIN(label.length, MAX_LABEL),
		 (const char *)label.data);
	for (; *name; name++)
		if (iscntrl((unsigned char)*name))
			*name = '?';
}

static CK_RV read_token(struct store *store, struct buffer *log)
{
	bool whole;
	CK_RV rv = cpu_start() ?: file_set_folder(&store->file, current->folder);

	if (!rv)
		rv = file_lock(&store->file, FILE_READ) ?: store_read(store, log, &whole);
	file_close(&store->file);
	free(store->file.path);
	return rv;
}

int token_survey(struct token_survey *survey,
		 void (*visit)(const char *name, struct keyway_field blob, void *argument),
		 void *argument)
{
	struct store store = { .file.fd = -1 };
	const struct record *record;
	struct keyway_field rest;
	SCOPED_BUFFER log = {};
	CK_RV rv;

	*survey = (struct token_survey){ .folder = file_folder() };
	current = survey;
	rv = read_token(&store, &log);
	if (rv == CKR_HOST_MEMORY)
		say("%s", strerror(ENOMEM));
	survey->version = le32toh(store.header.version);
	survey->bound = !rv && key_record_blob(store_keys(&store)).length;
	if (survey->bound)
		visit("card key", key_record_blob(store_keys(&store)), argument);
	for (rest = buffer_contents(&log); !rv && (record = log_next(&rest));) {
		struct keyway_field blob = clear_attribute(record, CKA_KEYWAY_SEALED);
		char name[MAX_LABEL + sizeof("key \"\"")];

		survey->unseen += !record->clear_length;
		if (!blob.length)
			continue;
		name_key(record, name, sizeof(name));
		visit(name, blob, argument);
	}
	store_forget(&store);
	if (rv == FILE_ABSENT || rv == FILE_FORBIDDEN)
		return rv == FILE_ABSENT ? -ENOENT : -EACCES;
	return rv ? -EIO : 0;
}
