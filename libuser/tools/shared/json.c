// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <stdio.h>

#include "cli.h"
#include "json.h"

static json_object *add(json_object *parent, const char *key, json_object *value)
{
	if (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value))
		allocated(NULL);
	return value;
}

json_object *json_new_document(void)
{
	return allocated(json_object_new_object());
}

json_object *json_add_object(json_object *parent, const char *key)
{
	return add(parent, key, allocated(json_object_new_object()));
}

json_object *json_add_array(json_object *parent, const char *key)
{
	return add(parent, key, allocated(json_object_new_array()));
}

void json_add_text(json_object *parent, const char *key, const char *text)
{
	add(parent, key, allocated(json_object_new_string(text)));
}

void json_add_count(json_object *parent, const char *key, uint64_t count)
{
	add(parent, key, allocated(json_object_new_uint64(count)));
}

void json_add_flag(json_object *parent, const char *key, bool flag)
{
	add(parent, key, allocated(json_object_new_boolean(flag)));
}

void json_add_real(json_object *parent, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", round(value * 1e6) / 1e6);
	add(parent, key, isfinite(value) ? allocated(json_object_new_double_s(value, text)) : NULL);
}

void json_print(json_object *document)
{
	const char *text = json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN);

	puts(allocated((void *)text));
	json_object_put(document);
}
