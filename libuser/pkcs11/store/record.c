// SPDX-License-Identifier: BSD-2-Clause
#include <limits.h>
#include <string.h>

#include "record.h"

/* Numbers are stored in 64 bits, so that 32-bit programs can share a token. */
static bool has_numbers(CK_ATTRIBUTE_TYPE type)
{
	return schema_kind(type) == VALUE_NUMBER || schema_kind(type) == VALUE_MECHANISMS;
}

static CK_RV encode_attribute(struct buffer *out, const CK_ATTRIBUTE *attribute)
{
	size_t numbers = has_numbers(attribute->type) ? attribute->ulValueLen / sizeof(CK_ULONG) :
							0;
	struct stored_attribute stored = {
		.type = htole32(attribute->type),
		.length = htole32(numbers ? numbers * sizeof(__le64) : attribute->ulValueLen),
	};
	CK_RV rv = buffer_append(out, &stored, sizeof(stored));

	if (!numbers)
		return rv ?: buffer_append(out, attribute->pValue, attribute->ulValueLen);
	for (size_t i = 0; i < numbers && !rv; i++) {
		CK_ULONG number;
		__le64 wide;

		memcpy(&number, (uint8_t *)attribute->pValue + i * sizeof(number), sizeof(number));
		wide = htole64(number == ULONG_MAX ? UINT64_MAX : number);
		rv = buffer_append(out, &wide, sizeof(wide));
	}
	return rv;
}

static bool is_hidden(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	return attribute_true(list, CKA_PRIVATE) ||
	       ((type == CKA_VALUE || type == CKA_KEYWAY_SEALED) &&
		schema_shape(list) == SHAPE_SECRET);
}

CK_RV record_encode(struct buffer *log, uint64_t id, struct attributes list,
		    const uint8_t *token_key)
{
	SCOPED_BUFFER hidden = { .secret = true };
	size_t start = log->length, box_length;
	struct record *record;
	uint8_t *box = NULL;
	CK_RV rv = buffer_extend(log, sizeof(*record)) ? CKR_OK : CKR_HOST_MEMORY;

	for (size_t i = 0; i < list.count && !rv; i++)
		rv = encode_attribute(is_hidden(list, list.items[i].type) ? &hidden : log,
				      &list.items[i]);
	box_length = hidden.length ? hidden.length + BOX_OVERHEAD : 0;
	if (!rv)
		box = buffer_extend(log, box_length);
	if (!box)
		return CKR_HOST_MEMORY;
	record = (struct record *)(log->data + start);
	record->id = htole64(id);
	record->clear_length = htole32(box - (uint8_t *)(record + 1));
	record->hidden_length = htole32(box_length);
	if (!box_length || !token_key)
		return box_length ? CKR_USER_NOT_LOGGED_IN : CKR_OK;
	return box_close(token_key, record_prefix(record), buffer_contents(&hidden), box);
}

static bool decode_numbers(struct draft *draft, CK_ATTRIBUTE_TYPE type, const uint8_t *data,
			   size_t length)
{
	bool single = schema_kind(type) == VALUE_NUMBER;
	size_t count = length / sizeof(__le64);

	if (length % sizeof(__le64) || count > MAX_MECHANISMS || (single && count != 1))
		return false;
	for (size_t i = 0; i < count; i++) {
		__le64 wide;

		memcpy(&wide, data + i * sizeof(wide), sizeof(wide));
		if (single)
			draft_set_number(draft, type, le64toh(wide));
		else
			draft->mechanisms[i] = le64toh(wide);
	}
	if (!single)
		draft_set(draft, type, draft->mechanisms, count * sizeof(CK_ULONG));
	return true;
}

static bool decode_attributes(struct draft *draft, struct keyway_field stored)
{
	struct keyway_field value;
	CK_ATTRIBUTE_TYPE type;

	while (attribute_next(&stored, &type, &value)) {
		if (draft->list.count == MAX_ATTRIBUTES || attribute_find(draft->list, type))
			return false;
		if (!has_numbers(type))
			draft_set(draft, type, value.data, value.length);
		else if (!decode_numbers(draft, type, value.data, value.length))
			return false;
	}
	return !stored.length;
}

static CK_RV open_hidden(const struct record *record, const uint8_t *token_key, struct buffer *text)
{
	struct keyway_field box = record_hidden(record);
	CK_RV rv;

	if (box.length <= BOX_OVERHEAD)
		return CKR_DEVICE_ERROR;
	if (!buffer_extend(text, box.length - BOX_OVERHEAD))
		return CKR_HOST_MEMORY;
	rv = box_open(token_key, record_prefix(record), box, text->data);
	return rv == CKR_ENCRYPTED_DATA_INVALID ? CKR_DEVICE_ERROR : rv;
}

CK_RV record_rekey(struct record *record, const uint8_t *old_key, const uint8_t *new_key)
{
	SCOPED_BUFFER text = { .secret = true };
	CK_RV rv;

	if (!record->hidden_length)
		return CKR_OK;
	rv = open_hidden(record, old_key, &text);
	return rv    ?:
		       box_close(new_key, record_prefix(record), buffer_contents(&text),
				 (uint8_t *)record_hidden(record).data);
}

/* Whether record_encode() could have split an object's attributes in this way. */
static bool is_consistent(const struct record *record, struct attributes list, size_t clear_count)
{
	for (size_t i = 0; i < list.count; i++)
		if (is_hidden(list, list.items[i].type) != (i >= clear_count))
			return false;
	return schema_fits(list) && attribute_true(list, CKA_TOKEN) &&
	       needs_token_key(list) == !!record->hidden_length;
}

CK_RV record_decode(const struct record *record, const uint8_t *token_key, struct object **object)
{
	SCOPED_BUFFER text = { .secret = true };
	struct draft draft;
	size_t clear_count;
	CK_RV rv = CKR_OK;

	*object = NULL;
	if (record->hidden_length && le32toh(record->hidden_length) <= BOX_OVERHEAD)
		return CKR_DEVICE_ERROR;
	if (!record->clear_length && !token_key)
		return CKR_OK;

	draft_start(&draft, EMPTY_LIST);
	if (!decode_attributes(&draft, record_clear(record)))
		return CKR_DEVICE_ERROR;
	clear_count = draft.list.count;
	if (record->hidden_length && token_key)
		rv = open_hidden(record, token_key, &text);
	if (rv)
		return rv;
	if (!decode_attributes(&draft, buffer_contents(&text)) ||
	    !is_consistent(record, draft.list, clear_count))
		return CKR_DEVICE_ERROR;
	return object_new(draft.list, object);
}
