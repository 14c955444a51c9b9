/* SPDX-License-Identifier: BSD-2-Clause */
/* Building JSON with json-c, dying if memory runs out. A NULL key appends to an array. */
#ifndef KEYWAYCTL_JSON_H
#define KEYWAYCTL_JSON_H

#include <json-c/json.h>
#include <stdint.h>

struct card;

json_object *json_new_document(void);
json_object *json_add_object(json_object *parent, const char *key);
json_object *json_add_array(json_object *parent, const char *key);
void json_add_text(json_object *parent, const char *key, const char *text);
void json_add_count(json_object *parent, const char *key, uint64_t count);
/* What is not finite becomes null. */
void json_add_real(json_object *parent, const char *key, double value);
/* Appends an object that says which card this is and how it is, and returns it. */
json_object *json_add_card(json_object *array, const struct card *card);
/* Prints the document on one line, and frees it. */
void json_print(json_object *document);

#endif
