/* SPDX-License-Identifier: BSD-2-Clause */
/* Building JSON with json-c, dying if memory runs out. A NULL key appends to an array. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

json_object *json_new_document(void);
json_object *json_add_object(json_object *parent, const char *key);
json_object *json_add_array(json_object *parent, const char *key);
void json_add_text(json_object *parent, const char *key, const char *text);
void json_add_count(json_object *parent, const char *key, uint64_t count);
void json_add_flag(json_object *parent, const char *key, bool flag);
/* What is not finite becomes null. */
void json_add_real(json_object *parent, const char *key, double value);
/* Prints the document on one line, and frees it. */
void json_print(json_object *document);

#endif
