// SPDX-License-Identifier: BSD-2-Clause
/* Reading and checking the store, in either format. */
#include <string.h>

#include "store.h"

static CK_RV read_header(struct store *store, struct store_header *header)
{
	struct file *file = &store->file;
	CK_RV rv = file_restat(file) ?: file_read(file, 0, header, sizeof(*header));

	if (rv)
		return rv;
	if (!store->known || memcmp(header, &store->header, sizeof(*header)))
		rv = header_check(header);
	if (rv == CKR_TOKEN_NOT_RECOGNIZED)
		return report(rv, "%s has format version %u, and this module knows only up to %u",
			      file->path, le32toh(header->version), STORE_VERSION);
	if (rv == CKR_DEVICE_ERROR)
		return report(rv, "%s is damaged: its header is not valid", file->path);
	if (!rv && le64toh(header->end) > (uint64_t)file->status.st_size)
		return report(CKR_DEVICE_ERROR, "%s is damaged: it has been cut short", file->path);
	return rv;
}

static CK_RV read_body(const struct store *store, const struct store_header *header,
		       uint64_t offset, struct buffer *body)
{
	uint64_t start = le64toh(header->start) + offset, length = le64toh(header->end) - start;

	if (!buffer_extend(body, length))
		return CKR_HOST_MEMORY;
	return file_read(&store->file, start, body->data, length);
}

/* Every id must be above @after, and have been given out. */
static CK_RV make_log(const struct table *records, const struct store_header *header,
		      uint64_t after, struct buffer *log)
{
	const struct record *record;
	size_t cursor = 0;
	CK_RV rv = CKR_OK;

	log->length = 0;
	while (!rv && (record = table_next(records, &cursor))) {
		if (le64toh(record->id) <= after || le64toh(record->id) > le64toh(header->last_id))
			return CKR_DEVICE_ERROR;
		rv = buffer_append(log, record, record_size(record));
	}
	return rv;
}

static CK_RV parse_format_1(struct store *store, const struct store_header *header,
			    struct keyway_field body, struct table *records)
{
	uint8_t chain[SHA256_SIZE] = {}, *hidden;
	struct keyring keyring = {};
	CK_RV rv = log_chain(body, chain);

	if (rv || memcmp(chain, header->digest, sizeof(chain)) ||
	    log_highest_id(body) > le64toh(header->last_id))
		return rv ?: CKR_DEVICE_ERROR;
	memcpy(keyring.pins, header->pins, sizeof(keyring.pins));
	hidden = key_record_start(&store->keys, &keyring, (struct keyway_field){});
	if (!hidden)
		return CKR_HOST_MEMORY;
	memcpy(hidden, &keyring, sizeof(keyring));
	return log_replay(body, records);
}

static CK_RV parse_format_2(struct store *store, const struct store_header *header,
			    struct buffer *body, struct table *records)
{
	uint64_t erase_start = le64toh(header->erase_start);
	const struct record *keys;
	CK_RV rv;

	memset(body->data + erase_start, 0, le64toh(header->erase_end) - erase_start);
	rv = layout_add(&store->layout, 0, buffer_contents(body), records);
	if (rv)
		return rv;
	keys = table_get(records, 0);
	if (memcmp(store->layout.digest, header->digest, sizeof(header->digest)) || !keys ||
	    !key_record_is_valid(keys))
		return CKR_DEVICE_ERROR;
	table_remove(records, 0);
	return buffer_append(&store->keys, keys, record_size(keys));
}

void store_forget(struct store *store)
{
	store->known = false;
	layout_free(&store->layout);
	buffer_free(&store->keys);
}

static CK_RV read_whole(struct store *store, const struct store_header *header, struct buffer *log)
{
	SCOPED_TABLE records = {};
	SCOPED_BUFFER body = {};
	CK_RV rv = read_body(store, header, 0, &body);

	store_forget(store);
	if (rv)
		return rv;
	if (le32toh(header->version) == 1)
		rv = parse_format_1(store, header, buffer_contents(&body), &records);
	else
		rv = parse_format_2(store, header, &body, &records);
	rv = rv ?: make_log(&records, header, 0, log);
	if (rv == CKR_DEVICE_ERROR)
		say("%s is damaged: its records do not match its header", store->file.path);
	store->known = !rv;
	return rv;
}

CK_RV store_read_all(struct store *store, struct buffer *log)
{
	return read_whole(store, &store->header, log);
}

/* True if new objects at the end are all that has changed. Otherwise the layout is spoilt. */
static bool read_additions(struct store *store, const struct store_header *header,
			   struct buffer *log)
{
	const struct store_header *old = &store->header;
	uint64_t offset = le64toh(old->end) - le64toh(old->start);
	SCOPED_TABLE records = {};
	SCOPED_BUFFER part = {};

	if (le32toh(old->version) == 1 || header->version != old->version ||
	    header->start != old->start || le64toh(header->end) <= le64toh(old->end) ||
	    header->erase_end || old->erase_end ||
	    le64toh(header->last_id) < le64toh(old->last_id) ||
	    memcmp(header->serial, old->serial, sizeof(old->serial)))
		return false;
	return !read_body(store, header, offset, &part) &&
	       !layout_add(&store->layout, offset, buffer_contents(&part), &records) &&
	       !memcmp(store->layout.digest, header->digest, sizeof(header->digest)) &&
	       !make_log(&records, header, le64toh(old->last_id), log);
}

static bool untouched(const struct store *store)
{
	const struct timespec *now = &store->file.status.st_mtim;

	return now->tv_sec == store->modified.tv_sec && now->tv_nsec == store->modified.tv_nsec;
}

CK_RV store_read(struct store *store, struct buffer *log, bool *whole)
{
	struct store_header header;
	bool follows = false;
	CK_RV rv = read_header(store, &header);

	if (!rv && store->known) {
		/* A write that left the header alone was cut short, or was not one of ours. */
		if (!memcmp(&header, &store->header, sizeof(header)))
			follows = untouched(store);
		else
			follows = read_additions(store, &header, log);
	}
	if (!rv && !follows)
		rv = read_whole(store, &header, log);
	store->known = !rv;
	if (rv)
		return rv;
	store->header = header;
	store->modified = store->file.status.st_mtim;
	*whole = !follows;
	return CKR_OK;
}
