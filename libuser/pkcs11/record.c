// SPDX-License-Identifier: BSD-2-Clause
#include <limits.h>
#include <string.h>

#include "record.h"

struct stored_attribute {
	__le32 type;
	__le32 length;
} __attribute__((packed));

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
	       (type == CKA_VALUE && schema_shape(list) == SHAPE_SECRET);
}

/* What the hidden part authenticates besides itself. */
static struct keyway_field clear_prefix(const struct record *record)
{
	return (struct keyway_field){ record, sizeof(*record) + le32toh(record->clear_length) };
}

CK_RV record_encode(struct buffer *log, uint64_t id, struct attributes list,
		    const uint8_t *token_key)
{
	struct buffer hidden = {};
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
	if (!box) {
		buffer_free(&hidden);
		return CKR_HOST_MEMORY;
	}
	record = (struct record *)(log->data + start);
	record->id = htole64(id);
	record->clear_length = htole32(box - (uint8_t *)(record + 1));
	record->hidden_length = htole32(box_length);
	if (box_length)
		rv = box_close(token_key, clear_prefix(record), buffer_contents(&hidden), box);
	buffer_free(&hidden);
	return rv;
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

static bool decode_attributes(struct draft *draft, const uint8_t *data, size_t left)
{
	while (left) {
		const struct stored_attribute *stored = (const void *)data;
		size_t type, length;

		if (left < sizeof(*stored))
			return false;
		type = le32toh(stored->type);
		length = le32toh(stored->length);
		data += sizeof(*stored);
		left -= sizeof(*stored);
		if (length > left || draft->list.count == MAX_ATTRIBUTES ||
		    attribute_find(draft->list, type))
			return false;
		if (!has_numbers(type))
			draft_set(draft, type, data, length);
		else if (!decode_numbers(draft, type, data, length))
			return false;
		data += length;
		left -= length;
	}
	return true;
}

static CK_RV decode_hidden(struct draft *draft, const struct record *record,
			   const uint8_t *token_key, struct buffer *text)
{
	struct keyway_field prefix = clear_prefix(record);
	struct keyway_field box = { (const uint8_t *)record + prefix.length,
				    le32toh(record->hidden_length) };
	CK_RV rv;

	if (!buffer_extend(text, box.length - BOX_OVERHEAD))
		return CKR_HOST_MEMORY;
	rv = box_open(token_key, prefix, box, text->data);
	if (rv == CKR_ENCRYPTED_DATA_INVALID ||
	    (!rv && !decode_attributes(draft, text->data, text->length)))
		return CKR_DEVICE_ERROR;
	return rv;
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
	struct buffer text = {};
	struct draft draft;
	size_t clear_count;
	CK_RV rv = CKR_OK;

	*object = NULL;
	if (record->hidden_length && le32toh(record->hidden_length) <= BOX_OVERHEAD)
		return CKR_DEVICE_ERROR;
	if (!record->clear_length && !token_key)
		return CKR_OK;

	draft_start(&draft, (struct attributes){});
	if (!decode_attributes(&draft, (const uint8_t *)(record + 1),
			       le32toh(record->clear_length)))
		return CKR_DEVICE_ERROR;
	clear_count = draft.list.count;
	if (record->hidden_length && token_key)
		rv = decode_hidden(&draft, record, token_key, &text);
	if (!rv && !is_consistent(record, draft.list, clear_count))
		rv = CKR_DEVICE_ERROR;
	if (!rv)
		rv = object_new(draft.list, object);
	buffer_free(&text);
	return rv;
}
