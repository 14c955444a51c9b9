// SPDX-License-Identifier: BSD-2-Clause
#include <assert.h>
#include <string.h>

#include "attributes.h"

const CK_ATTRIBUTE *attribute_find(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	for (size_t i = 0; i < list.count; i++)
		if (list.items[i].type == type)
			return &list.items[i];
	return NULL;
}

bool attribute_equal(const CK_ATTRIBUTE *a, const CK_ATTRIBUTE *b)
{
	return a->ulValueLen == b->ulValueLen &&
	       (!a->ulValueLen || !memcmp(a->pValue, b->pValue, a->ulValueLen));
}

struct keyway_field attribute_bytes(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	const CK_ATTRIBUTE *found = attribute_find(list, type);

	if (!found)
		return BYTES("", 0);
	return BYTES(found->pValue, found->ulValueLen);
}

bool attribute_true(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	struct keyway_field bytes = attribute_bytes(list, type);

	return bytes.length == sizeof(CK_BBOOL) && *(const CK_BBOOL *)bytes.data;
}

CK_ULONG attribute_number(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	struct keyway_field bytes = attribute_bytes(list, type);
	CK_ULONG number = CK_UNAVAILABLE_INFORMATION;

	if (bytes.length == sizeof(number))
		memcpy(&number, bytes.data, sizeof(number));
	return number;
}

CK_RV template_check(struct attributes template)
{
	if (template.count && !template.items)
		return CKR_ARGUMENTS_BAD;
	for (size_t i = 0; i < template.count; i++)
		if (template.items[i].ulValueLen && !template.items[i].pValue)
			return CKR_ATTRIBUTE_VALUE_INVALID;
	return CKR_OK;
}

void draft_start(struct draft *draft, struct attributes from)
{
	for (size_t i = 0; i < from.count; i++)
		draft->items[i] = from.items[i];
	draft->list = (struct attributes){ draft->items, from.count };
}

static size_t place_of(struct draft *draft, CK_ATTRIBUTE_TYPE type)
{
	const CK_ATTRIBUTE *found = attribute_find(draft->list, type);

	if (found)
		return found - draft->items;
	assert(draft->list.count < MAX_ATTRIBUTES);
	return draft->list.count++;
}

void draft_set(struct draft *draft, CK_ATTRIBUTE_TYPE type, const void *data, size_t length)
{
	draft->items[place_of(draft, type)] = (CK_ATTRIBUTE){ type, (void *)data, length };
}

void draft_set_bool(struct draft *draft, CK_ATTRIBUTE_TYPE type, bool truth)
{
	static const CK_BBOOL values[] = { CK_FALSE, CK_TRUE };

	draft_set(draft, type, &values[truth], sizeof(CK_BBOOL));
}

void draft_set_number(struct draft *draft, CK_ATTRIBUTE_TYPE type, CK_ULONG number)
{
	size_t at = place_of(draft, type);

	draft->numbers[at] = number;
	draft->items[at] = (CK_ATTRIBUTE){ type, &draft->numbers[at], sizeof(number) };
}

void draft_default_bool(struct draft *draft, CK_ATTRIBUTE_TYPE type, bool truth)
{
	if (!attribute_find(draft->list, type))
		draft_set_bool(draft, type, truth);
}
