// SPDX-License-Identifier: BSD-2-Clause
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

/* Reads the log from @offset, where its chain stood at @before, and sees if it fits @header. */
static CK_RV read_from(const struct store *store, const struct store_header *header,
		       uint64_t offset, const uint8_t *before, struct buffer *log, bool *fits)
{
	size_t length = le64toh(header->end) - offset;
	uint8_t chain[SHA256_SIZE];
	CK_RV rv;

	log->length = 0;
	if (!buffer_extend(log, length))
		return CKR_HOST_MEMORY;
	rv = file_read(&store->file, offset, log->data, length);
	if (rv)
		return rv;
	memcpy(chain, before, sizeof(chain));
	rv = log_chain(buffer_contents(log), chain);
	*fits = !rv && !memcmp(chain, header->chain, sizeof(chain)) &&
		log_highest_id(buffer_contents(log)) <= le64toh(header->last_id);
	return rv == CKR_DEVICE_ERROR ? CKR_OK : rv;
}

static CK_RV read_whole(const struct store *store, const struct store_header *header,
			struct buffer *log)
{
	static const uint8_t zero[SHA256_SIZE];
	bool fits = false;
	CK_RV rv = read_from(store, header, le64toh(header->start), zero, log, &fits);

	if (!rv && !fits)
		return report(CKR_DEVICE_ERROR,
			      "%s is damaged: its records do not match its header",
			      store->file.path);
	return rv;
}

static bool untouched(const struct store *store)
{
	const struct timespec *now = &store->file.status.st_mtim;

	return now->tv_sec == store->modified.tv_sec && now->tv_nsec == store->modified.tv_nsec;
}

CK_RV store_read(struct store *store, struct buffer *log, bool *whole)
{
	const struct store_header *old = &store->header;
	struct store_header header;
	bool follows = false;
	CK_RV rv = read_header(store, &header);

	if (!rv && store->known) {
		/* A write that left the header alone was cut short, or was not one of ours. */
		if (!memcmp(&header, old, sizeof(header)))
			follows = untouched(store);
		else if (header.start == old->start && le64toh(header.end) >= le64toh(old->end) &&
			 !memcmp(header.serial, old->serial, sizeof(header.serial)))
			rv = read_from(store, &header, le64toh(old->end), old->chain, log,
				       &follows);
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

CK_RV store_set_header(struct store *store, struct store_header *header)
{
	CK_RV rv = header_finish(header);

	if (rv)
		return rv;
	rv = file_write(&store->file, 0, header, sizeof(*header));
	/* If it was the flush that failed, readers would see a change that we say we did not make. */
	if (rv)
		file_write(&store->file, 0, &store->header, sizeof(store->header));
	else
		file_trim(&store->file, le64toh(header->end));
	return rv;
}

/* Puts @records, where the present log is not, at the end of the log that @header describes. */
static CK_RV commit(struct store *store, struct store_header *header, struct keyway_field records)
{
	CK_RV rv = file_write(&store->file, le64toh(header->end) - records.length, records.data,
			      records.length);

	if (!rv)
		return store_set_header(store, header);
	file_trim(&store->file, le64toh(store->header.end));
	return rv;
}

CK_RV store_append(struct store *store, struct keyway_field records, uint64_t last_id)
{
	struct store_header header = store->header;
	uint64_t end = le64toh(header.end) + records.length;

	if (end - le64toh(header.start) > STORE_MAX_LOG && !record_removes(records.data))
		return report(CKR_DEVICE_MEMORY, "%s is full: a token holds %u MiB",
			      store->file.path, STORE_MAX_LOG >> 20);
	if (last_id > INT64_MAX)
		return report(CKR_DEVICE_MEMORY, "%s has run out of ids", store->file.path);
	header.end = htole64(end);
	header.last_id = htole64(last_id);
	return log_chain(records, header.chain) ?: commit(store, &header, records);
}

/* Reads the file afresh, so that damage is found and not papered over from memory. */
static CK_RV read_live_records(const struct store *store, struct buffer *kept)
{
	const struct record *record;
	struct table live = {};
	struct buffer log = {};
	size_t cursor = 0;
	CK_RV rv = read_whole(store, &store->header, &log) ?:
							     log_replay(buffer_contents(&log), &live);

	while (!rv && (record = table_next(&live, &cursor)))
		rv = buffer_append(kept, record, record_size(record));
	table_free(&live);
	buffer_free(&log);
	return rv;
}

static CK_RV move_log(struct store *store, uint64_t start, struct keyway_field log,
		      const uint8_t *chain)
{
	struct store_header header = store->header;
	CK_RV rv;

	header.start = htole64(start);
	header.end = htole64(start + log.length);
	memcpy(header.chain, chain, sizeof(header.chain));
	rv = commit(store, &header, log);
	if (!rv)
		store->header = header;
	return rv;
}

CK_RV store_compact(struct store *store)
{
	uint8_t chain[SHA256_SIZE] = {};
	struct buffer kept = {};
	CK_RV rv = read_live_records(store, &kept) ?: log_chain(buffer_contents(&kept), chain);

	/* The new log is no longer than the old, so its second place cannot overlap its first. */
	if (!rv)
		rv = move_log(store, le64toh(store->header.end), buffer_contents(&kept), chain);
	if (!rv)
		rv = move_log(store, sizeof(store->header), buffer_contents(&kept), chain);
	if (!rv)
		rv = file_restat(&store->file);
	store->known = !rv;
	store->modified = store->file.status.st_mtim;
	buffer_free(&kept);
	return rv;
}
