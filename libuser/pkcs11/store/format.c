// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "format.h"

static CK_RV header_checksum(const struct store_header *header, uint8_t *out)
{
	struct keyway_field covered = { header, offsetof(struct store_header, checksum) };

	return sha256(covered, (struct keyway_field){}, out);
}

CK_RV header_finish(struct store_header *header)
{
	memcpy(header->magic, STORE_MAGIC, sizeof(header->magic));
	header->version = htole32(STORE_VERSION);
	return header_checksum(header, header->checksum);
}

bool all_zero(const void *data, size_t length)
{
	const uint8_t *bytes = data;

	return !length || (!bytes[0] && !memcmp(bytes, bytes + 1, length - 1));
}

/* The limits keep a login within 1 GiB and about a minute. */
static bool pin_is_valid(const struct stored_pin *pin)
{
	return pin->method == PIN_SCRYPT && pin->log2_n >= 1 && pin->log2_n <= 20 && pin->r == 8 &&
	       pin->p >= 1 && pin->p <= 16;
}

static bool pins_are_valid(const struct stored_pin *pins)
{
	return pin_is_valid(&pins[CKU_SO]) &&
	       (pin_is_valid(&pins[CKU_USER]) || all_zero(&pins[CKU_USER], sizeof(*pins)));
}

bool keyring_is_valid(const struct keyring *keyring)
{
	/* With no boxes, nothing would vouch for the public keys. */
	return pins_are_valid(keyring->pins) &&
	       (!all_zero(keyring->ephemeral, sizeof(keyring->ephemeral)) ||
		all_zero(keyring->public, sizeof(keyring->public)));
}

static size_t hidden_keyring_size(size_t blob_length)
{
	return sizeof(struct keyring) + (blob_length ? BOX_OVERHEAD : 0);
}

bool key_record_is_valid(const struct record *record)
{
	const struct key_record *keys = (const void *)record;

	return !record->id && le32toh(record->clear_length) >= sizeof(keys->has_user_pin) &&
	       le32toh(keys->has_user_pin) <= 1 &&
	       key_record_blob(keys).length <= KEYWAY_SEALED_MAX &&
	       le32toh(record->hidden_length) == hidden_keyring_size(key_record_blob(keys).length);
}

uint8_t *key_record_start(struct buffer *out, const struct keyring *keyring,
			  struct keyway_field blob)
{
	struct key_record keys = {
		.record.clear_length = htole32(sizeof(keys.has_user_pin) + blob.length),
		.record.hidden_length = htole32(hidden_keyring_size(blob.length)),
		.has_user_pin = htole32(keyring->pins[CKU_USER].method != PIN_UNSET),
	};

	if (buffer_append(out, &keys, sizeof(keys)) || buffer_append(out, blob.data, blob.length))
		return NULL;
	return buffer_extend(out, hidden_keyring_size(blob.length));
}

bool attribute_next(struct keyway_field *list, CK_ATTRIBUTE_TYPE *type, struct keyway_field *value)
{
	const struct stored_attribute *stored = list->data;

	if (list->length < sizeof(*stored) ||
	    le32toh(stored->length) > list->length - sizeof(*stored))
		return false;
	*type = le32toh(stored->type);
	*value = BYTES(stored + 1, le32toh(stored->length));
	list->data = (const uint8_t *)value->data + value->length;
	list->length -= sizeof(*stored) + value->length;
	return true;
}

CK_RV header_check(const struct store_header *header)
{
	uint64_t start = le64toh(header->start), end = le64toh(header->end);
	uint64_t erase_start = le64toh(header->erase_start), erase_end = le64toh(header->erase_end);
	bool sound;
	uint8_t checksum[SHA256_SIZE];
	CK_RV rv;

	if (memcmp(header->magic, STORE_MAGIC, sizeof(header->magic)))
		return CKR_DEVICE_ERROR;
	if (!header->version || le32toh(header->version) > STORE_VERSION)
		return header->version ? CKR_TOKEN_NOT_RECOGNIZED : CKR_DEVICE_ERROR;
	rv = header_checksum(header, checksum);
	if (rv)
		return rv;
	if (memcmp(checksum, header->checksum, sizeof(checksum)) ||
	    !all_zero(header->zero, sizeof(header->zero)) ||
	    !all_zero(header->spare, sizeof(header->spare)))
		return CKR_DEVICE_ERROR;
	if (start < sizeof(*header) || end < start || end - start > STORE_MAX_BODY ||
	    erase_start > erase_end || erase_end > end - start ||
	    le64toh(header->last_id) > INT64_MAX)
		return CKR_DEVICE_ERROR;
	if (le32toh(header->version) == 1)
		sound = pins_are_valid(header->pins) && !erase_end;
	else
		sound = all_zero(header->pins, sizeof(header->pins));
	return sound ? CKR_OK : CKR_DEVICE_ERROR;
}

const struct record *log_next(struct keyway_field *log)
{
	const struct record *record = log->data;

	if (log->length < sizeof(*record) ||
	    (uint64_t)le32toh(record->clear_length) + le32toh(record->hidden_length) >
		    log->length - sizeof(*record))
		return NULL;
	log->data = (const uint8_t *)record + record_size(record);
	log->length -= record_size(record);
	return record;
}

CK_RV log_chain(struct keyway_field log, uint8_t *chain)
{
	const struct record *record;

	while ((record = log_next(&log))) {
		CK_RV rv = sha256(BYTES(chain, SHA256_SIZE), BYTES(record, record_size(record)),
				  chain);

		if (rv)
			return rv;
	}
	return log.length ? CKR_DEVICE_ERROR : CKR_OK;
}

uint64_t log_highest_id(struct keyway_field log)
{
	const struct record *record;
	uint64_t highest = 0;

	while ((record = log_next(&log)))
		if (le64toh(record->id) > highest)
			highest = le64toh(record->id);
	return highest;
}

bool record_may_follow(const struct record *record, const struct table *live, uint64_t *highest)
{
	uint64_t id = le64toh(record->id);

	if (id <= *highest || record_removes(record))
		return table_get(live, id);
	*highest = id;
	return true;
}

CK_RV log_replay(struct keyway_field log, struct table *live)
{
	const struct record *record;
	uint64_t highest = 0;

	while ((record = log_next(&log))) {
		uint64_t id = le64toh(record->id);

		if (!record_may_follow(record, live, &highest))
			return CKR_DEVICE_ERROR;
		if (record_removes(record))
			table_remove(live, id);
		else if (table_put(live, id, (void *)record))
			return CKR_HOST_MEMORY;
	}
	return CKR_OK;
}
