// SPDX-License-Identifier: BSD-2-Clause
#include <pthread.h>
#include <stdlib.h>

#include "base/table.h"
#include "handles.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table entries;
static CK_OBJECT_HANDLE last_handle;
/* Nearly every search for one object among many is by CKA_ID. */
static struct entry_list by_id[4096];

void state_lock(void)
{
	pthread_mutex_lock(&lock);
}

void state_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static struct entry_list *bucket_of(struct attributes list)
{
	struct keyway_field id = attribute_bytes(list, CKA_ID);

	return &by_id[quick_hash(id.data, id.length) % KW_ROWS(by_id)];
}

static void attach(struct entry *entry, struct object *object)
{
	struct entry_list *bucket = bucket_of(object->list);

	entry->object = object_get(object);
	LIST_INSERT_HEAD(bucket, entry, same_id);
}

struct entry *handle_find(CK_OBJECT_HANDLE handle)
{
	return table_get(&entries, handle);
}

CK_RV handle_add(struct object *object, struct entry_list *session, uint64_t record,
		 CK_OBJECT_HANDLE *handle)
{
	struct entry *entry = calloc(1, sizeof(*entry));

	if (!entry || table_put_next(&entries, &last_handle, entry)) {
		free(entry);
		return CKR_HOST_MEMORY;
	}
	entry->handle = last_handle;
	entry->record = record;
	attach(entry, object);
	if (session)
		LIST_INSERT_HEAD(session, entry, same_session);
	*handle = entry->handle;
	return CKR_OK;
}

void handle_replace(struct entry *entry, struct object *object)
{
	struct object *old = entry->object;

	LIST_REMOVE(entry, same_id);
	attach(entry, object);
	object_put(old);
}

void handle_remove(CK_OBJECT_HANDLE handle)
{
	struct entry *entry = handle_find(handle);

	if (!entry)
		return;
	table_remove(&entries, handle);
	LIST_REMOVE(entry, same_id);
	if (!entry->record)
		LIST_REMOVE(entry, same_session);
	object_put(entry->object);
	free(entry);
}

/* What cannot be read cannot be matched, or a search would test guesses at it. */
static bool matches(struct attributes list, struct attributes template)
{
	for (size_t i = 0; i < template.count; i++) {
		const CK_ATTRIBUTE *own = attribute_find(list, template.items[i].type);

		if (!own || own->ulValueLen != template.items[i].ulValueLen ||
		    schema_may_read(list, own->type) || !attribute_equal(own, &template.items[i]))
			return false;
	}
	return true;
}

static CK_RV consider(const struct entry *entry, struct attributes template, struct buffer *found)
{
	if (!matches(entry->object->list, template))
		return CKR_OK;
	return buffer_append(found, &entry->handle, sizeof(entry->handle));
}

static int compare_handles(const void *a, const void *b)
{
	const CK_OBJECT_HANDLE *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

CK_RV handle_search(struct attributes template, struct buffer *found)
{
	const struct entry *entry;
	size_t cursor = 0;
	CK_RV rv = CKR_OK;

	if (!attribute_find(template, CKA_ID)) {
		while (!rv && (entry = table_next(&entries, &cursor)))
			rv = consider(entry, template, found);
		return rv;
	}
	for (entry = LIST_FIRST(bucket_of(template)); entry && !rv;
	     entry = LIST_NEXT(entry, same_id))
		rv = consider(entry, template, found);
	if (found->length)
		qsort(found->data, found->length / sizeof(CK_OBJECT_HANDLE),
		      sizeof(CK_OBJECT_HANDLE), compare_handles);
	return rv;
}

void handles_free(void)
{
	table_free(&entries);
}
