// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "libuser/base/secret_memory.h"
#include "mirror.h"
#include "object/handles.h"

struct copy {
	CK_OBJECT_HANDLE handle;
	struct record record; /* and the rest of it */
};

static struct table copies;
static CK_USER_TYPE current_user = NOBODY;
static struct credentials *keys;
static bool stale;
static void (*at_logout)(void);

/* Makes the copy's handle stand for as much of the object as may be seen now. */
static CK_RV show(struct copy *copy)
{
	struct entry *entry = handle_find(copy->handle);
	SCOPED_OBJECT *object = NULL;
	CK_RV rv;

	if (stale && entry && copy->record.hidden_length)
		return CKR_OK;
	rv = record_decode(&copy->record, current_user == CKU_USER ? mirror_token_key() : NULL,
			   &object);
	if (!object) {
		handle_remove(copy->handle);
		copy->handle = CK_INVALID_HANDLE;
	} else if (entry) {
		handle_replace(entry, object);
	} else {
		rv = handle_add(object, NULL, le64toh(copy->record.id), &copy->handle);
	}
	return rv;
}

static void drop(struct copy *copy)
{
	handle_remove(copy->handle);
	table_remove(&copies, le64toh(copy->record.id));
	free(copy);
}

static CK_RV apply(const struct record *record)
{
	struct copy *old = table_get(&copies, le64toh(record->id)), *copy;
	size_t size = record_size(record);
	CK_RV rv;

	if (record_removes(record)) {
		drop(old);
		return CKR_OK;
	}
	if (old && record_size(&old->record) == size && !memcmp(&old->record, record, size))
		return CKR_OK;

	copy = malloc(offsetof(struct copy, record) + size);
	if (!copy || table_put(&copies, le64toh(record->id), copy)) {
		free(copy);
		return CKR_HOST_MEMORY;
	}
	copy->handle = old ? old->handle : CK_INVALID_HANDLE;
	memcpy((uint8_t *)copy + offsetof(struct copy, record), record, size);
	free(old);
	rv = show(copy);
	/* Kept, it would pass for unchanged next time, and the fault would be forgotten. */
	if (rv)
		drop(copy);
	return rv;
}

CK_RV mirror_replace(struct keyway_field log)
{
	const struct record *record;
	SCOPED_TABLE live = {};
	struct copy *copy;
	size_t cursor = 0;
	CK_RV rv = log_replay(log, &live);

	while (!rv && (copy = table_next(&copies, &cursor)))
		if (!table_get(&live, le64toh(copy->record.id)))
			drop(copy);
	for (cursor = 0; !rv && (record = table_next(&live, &cursor));)
		rv = apply(record);
	return rv;
}

CK_RV mirror_extend(struct keyway_field log, uint64_t last_id)
{
	const struct record *record;
	CK_RV rv = CKR_OK;

	while (!rv && (record = log_next(&log))) {
		if (!record_may_follow(record, &copies, &last_id))
			return CKR_DEVICE_ERROR;
		rv = apply(record);
	}
	return rv;
}

void mirror_clear(void)
{
	struct copy *copy;
	size_t cursor = 0;

	while ((copy = table_next(&copies, &cursor)))
		drop(copy);
	table_free(&copies);
}

CK_OBJECT_HANDLE mirror_handle(uint64_t id)
{
	const struct copy *copy = table_get(&copies, id);

	return copy ? copy->handle : CK_INVALID_HANDLE;
}

static CK_RV show_hidden_parts(void)
{
	struct copy *copy;
	size_t cursor = 0;
	CK_RV rv = CKR_OK;

	while ((copy = table_next(&copies, &cursor)))
		if (copy->record.hidden_length)
			rv = show(copy) ?: rv;
	return rv;
}

CK_RV mirror_log_in(CK_USER_TYPE user, const struct credentials *credentials)
{
	CK_RV rv;

	keys = keys ?: secret_alloc(sizeof(*keys));
	if (!keys)
		return CKR_HOST_MEMORY;
	*keys = *credentials;
	current_user = user;
	stale = false;
	rv = user == CKU_USER ? show_hidden_parts() : CKR_OK;
	if (rv)
		mirror_log_out();
	return rv;
}

void mirror_log_out(void)
{
	bool were_shown = current_user == CKU_USER;

	if (at_logout)
		at_logout();
	current_user = NOBODY;
	stale = false;
	secret_free(keys, sizeof(*keys));
	keys = NULL;
	if (were_shown)
		show_hidden_parts();
}

void mirror_watch_logouts(void (*watcher)(void))
{
	at_logout = watcher;
}

CK_USER_TYPE logged_in(void)
{
	return current_user;
}

void mirror_lose_key(void)
{
	stale = current_user != NOBODY;
}

const uint8_t *mirror_token_key(void)
{
	return keys && !stale ? keys->token_key : NULL;
}

const uint8_t *mirror_pin_key(void)
{
	return keys->pin_key;
}
