// SPDX-License-Identifier: BSD-2-Clause
/* Changing the store so that a kill at any step loses nothing, and nothing old stays behind. */
#include <string.h>
#include <sys/param.h>

#include "store.h"

#define HOME sizeof(struct store_header) /* where the body starts, unless it is being rewritten */

static CK_RV set_header(struct store *store, struct store_header *header)
{
	CK_RV rv = header_finish(header);

	if (rv)
		return rv;
	rv = file_write(&store->file, 0, header, sizeof(*header));
	/* If it was the flush that failed, readers would see a change that we say we did not make. */
	if (rv)
		file_write(&store->file, 0, &store->header, sizeof(store->header));
	else
		store->header = *header;
	return rv;
}

/* Ends every write. After a failure the layout may be ahead of the file, so it is read again. */
static CK_RV settle(struct store *store, CK_RV rv)
{
	file_trim(&store->file, le64toh(store->header.end));
	if (rv || file_restat(&store->file))
		store->known = false;
	store->modified = store->file.status.st_mtim;
	return rv;
}

struct image {
	struct store_header header;
	struct buffer body;
	struct layout layout;
};

static CK_RV make_image(struct image *image, const struct store_header *from,
			struct keyway_field keys, struct keyway_field log)
{
	CK_RV rv = layout_pad(keys, &image->body) ?: layout_pad(log, &image->body);

	if (!rv && image->body.length > STORE_MAX_BODY)
		rv = CKR_DEVICE_MEMORY;
	if (!rv)
		rv = layout_add(&image->layout, 0, buffer_contents(&image->body), NULL);
	image->header.last_id = from->last_id;
	memcpy(image->header.serial, from->serial, sizeof(from->serial));
	memcpy(image->header.label, from->label, sizeof(from->label));
	memcpy(image->header.digest, image->layout.digest, SHA256_SIZE);
	return rv;
}

static void place_image(struct image *image, uint64_t start)
{
	image->header.start = htole64(start);
	image->header.end = htole64(start + image->body.length);
}

static void free_image(struct image *image)
{
	layout_free(&image->layout);
	buffer_free(&image->body);
}

static CK_RV write_image(struct store *store, struct image *image, uint64_t start)
{
	place_image(image, start);
	return file_write(&store->file, start, image->body.data, image->body.length) ?:
		       set_header(store, &image->header);
}

/* Far enough that the image can then go home. Filling the gap claims the room for that. */
static CK_RV write_image_aside(struct store *store, struct image *image)
{
	uint64_t end = le64toh(store->header.end), start = MAX(end, HOME + image->body.length);
	CK_RV rv = start > end ? file_erase(&store->file, end, start - end) : CKR_OK;

	return rv ?: write_image(store, image, start);
}

static CK_RV rewrite(struct store *store, const struct store_header *header,
		     struct keyway_field keys, struct keyway_field log)
{
	SCOPED(free_image) struct image image = {};
	CK_RV rv = make_image(&image, header, keys, log);
	bool home_is_free = HOME + image.body.length <= le64toh(store->header.start);

	if (!rv)
		rv = home_is_free ? write_image(store, &image, HOME) :
				    write_image_aside(store, &image);
	if (!rv) {
		/* The change has been made. If this fails, the next writer does it. */
		if (!home_is_free)
			write_image(store, &image, HOME);
		layout_free(&store->layout);
		store->layout = image.layout;
		image.layout = (struct layout){};
	}
	return settle(store, rv);
}

CK_RV store_rewrite(struct store *store, const struct store_header *header,
		    struct keyway_field keys, struct keyway_field log)
{
	CK_RV rv = rewrite(store, header, keys, log);

	store->known = false;
	return rv;
}

CK_RV store_create(struct store *store, const struct store_header *header, struct keyway_field keys,
		   bool *made)
{
	SCOPED(free_image) struct image image = {};
	SCOPED_BUFFER whole = {};
	CK_RV rv = make_image(&image, header, keys, (struct keyway_field){});

	place_image(&image, HOME);
	if (!rv)
		rv = header_finish(&image.header) ?: buffer_append(&whole, &image.header, HOME);
	if (!rv)
		rv = buffer_append(&whole, image.body.data, image.body.length) ?:
			     file_create(&store->file, whole.data, whole.length, made);
	return rv;
}

static CK_RV compact(struct store *store)
{
	SCOPED_BUFFER log = {};
	CK_RV rv = store_read_all(store, &log);

	return rv    ?:
		       rewrite(store, &store->header, buffer_contents(&store->keys),
			       buffer_contents(&log));
}

static bool is_at_home(const struct store *store)
{
	return le32toh(store->header.version) == STORE_VERSION &&
	       le64toh(store->header.start) == HOME;
}

static CK_RV erase(struct store *store)
{
	uint64_t start = le64toh(store->header.erase_start), end = le64toh(store->header.erase_end);

	return start < end ? file_erase(&store->file, HOME + start, end - start) : CKR_OK;
}

static CK_RV end_erasure(struct store *store)
{
	struct store_header header = store->header;

	if (!header.erase_end)
		return CKR_OK;
	header.erase_start = 0;
	header.erase_end = 0;
	header.end = htole64(HOME + layout_end(&store->layout));
	return set_header(store, &header);
}

bool store_is_tidy(const struct store *store)
{
	return is_at_home(store) && !store->header.erase_end &&
	       (uint64_t)store->file.status.st_size == le64toh(store->header.end);
}

CK_RV store_tidy(struct store *store)
{
	CK_RV rv;

	if (store_is_tidy(store))
		return CKR_OK;
	if (is_at_home(store))
		rv = erase(store) ?: end_erasure(store);
	else
		rv = compact(store);
	/* The write that failed has said why. */
	if (!rv && !is_at_home(store))
		rv = CKR_DEVICE_MEMORY;
	return settle(store, rv ?: file_trim(&store->file, le64toh(store->header.end)));
}

/* A gap must read as zeros until the commit, so the header first says that it does. */
static CK_RV write_records(struct store *store, uint64_t offset, struct keyway_field part)
{
	struct store_header header = store->header;
	CK_RV rv = CKR_OK;

	if (!part.length)
		return CKR_OK;
	if (HOME + offset < le64toh(header.end)) {
		header.erase_start = htole64(offset);
		header.erase_end = htole64(MIN(offset + part.length, le64toh(header.end) - HOME));
		rv = set_header(store, &header);
	}
	return rv ?: file_write(&store->file, HOME + offset, part.data, part.length);
}

/* Puts the padded records of @part in, and takes @old out unless its size is 0. */
static CK_RV commit(struct store *store, struct keyway_field part, const struct place *old,
		    uint64_t last_id)
{
	uint64_t offset = layout_room(&store->layout, part.length);
	struct store_header header = store->header;
	CK_RV rv;

	if (old->size)
		layout_remove(&store->layout, old->id);
	rv = layout_add(&store->layout, offset, part, NULL) ?: write_records(store, offset, part);
	if (rv)
		return rv;
	header.end = htole64(MAX(le64toh(header.end), HOME + offset + part.length));
	header.last_id = htole64(last_id);
	header.erase_start = htole64(old->offset);
	header.erase_end = htole64(old->offset + old->size);
	memcpy(header.digest, store->layout.digest, SHA256_SIZE);
	return set_header(store, &header);
}

/* Finds the record with @id, if there is one, and sees that @size bytes can take its place. */
static CK_RV make_room(struct store *store, uint64_t id, size_t size, struct place *old)
{
	struct layout *layout = &store->layout;
	CK_RV rv = store_tidy(store);

	if (!rv && layout_room(layout, size) + size > STORE_MAX_BODY)
		rv = compact(store) ?: store_tidy(store);
	if (rv)
		return rv;
	if (id > le64toh(store->header.last_id) || !layout_find(layout, id, old))
		*old = (struct place){};
	if ((size > old->size && layout->used - old->size + size > STORE_MAX_LIVE) ||
	    layout_room(layout, size) + size > STORE_MAX_BODY)
		return report(CKR_DEVICE_MEMORY, "%s is full: a token holds %u MiB",
			      store->file.path, STORE_MAX_LIVE >> 20);
	return CKR_OK;
}

CK_RV store_change(struct store *store, struct keyway_field records, uint64_t last_id, bool *erased)
{
	const struct record *first = records.data;
	SCOPED_BUFFER part = {};
	struct place old;
	CK_RV rv;

	if (last_id > INT64_MAX)
		return report(CKR_DEVICE_MEMORY, "%s has run out of ids", store->file.path);
	rv = record_removes(first) ? CKR_OK : layout_pad(records, &part);
	if (!rv)
		rv = make_room(store, le64toh(first->id), part.length, &old);
	if (!rv)
		rv = settle(store, commit(store, buffer_contents(&part), &old, last_id));
	if (rv)
		return rv;

	/* The change has been made. Waiting for half to be gaps keeps the work in step with it. */
	*erased = !erase(store);
	if (*erased && !end_erasure(store) && layout_end(&store->layout) > 2 * store->layout.used)
		compact(store);
	return settle(store, CKR_OK);
}
