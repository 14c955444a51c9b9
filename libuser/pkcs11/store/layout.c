// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "layout.h"

/* A record's head is this long and never all zero, so a gap needs no mark. */
#define ALIGNMENT sizeof(struct record)

static struct place *places_of(const struct layout *layout)
{
	return (struct place *)layout->places.data;
}

static size_t count_of(const struct layout *layout)
{
	return layout->places.length / sizeof(struct place);
}

CK_RV layout_pad(struct keyway_field log, struct buffer *body)
{
	const struct record *record;

	while ((record = log_next(&log))) {
		size_t size = record_size(record), padded = roundup(size, ALIGNMENT);
		uint8_t *out = buffer_extend(body, padded);

		if (!out)
			return CKR_HOST_MEMORY;
		memset(mempcpy(out, record, size), 0, padded - size);
	}
	return CKR_OK;
}

/* With exclusive or, so that one record can come or go without a reading of the others. */
static void toggle_digest(struct layout *layout, const struct place *place)
{
	for (size_t i = 0; i < SHA256_SIZE; i++)
		layout->digest[i] ^= place->digest[i];
}

static CK_RV add_place(struct layout *layout, uint64_t offset, const struct record *record)
{
	struct place place = {
		le64toh(record->id), offset, roundup(record_size(record), ALIGNMENT), {}
	};
	__le64 stored_offset = htole64(offset);
	size_t count = count_of(layout), at = count;
	struct place *places;
	CK_RV rv = sha256(BYTES_OF(stored_offset), BYTES(record, place.size), place.digest);

	if (rv || !buffer_extend(&layout->places, sizeof(place)))
		return rv ?: CKR_HOST_MEMORY;
	places = places_of(layout);
	while (at && places[at - 1].offset > offset)
		at--;
	memmove(&places[at + 1], &places[at], (count - at) * sizeof(place));
	places[at] = place;
	layout->used += place.size;
	toggle_digest(layout, &place);
	return CKR_OK;
}

static int compare_ids(const void *a, const void *b)
{
	uint64_t first = le64toh((*(const struct record *const *)a)->id);
	uint64_t second = le64toh((*(const struct record *const *)b)->id);

	return (first > second) - (first < second);
}

/* Sorted first, because the table is slow to fill in any other order. */
static CK_RV fill_table(struct buffer *pointers, struct table *found)
{
	struct record **records = (struct record **)pointers->data;
	size_t count = pointers->length / sizeof(void *);
	CK_RV rv = CKR_OK;

	if (count)
		qsort(records, count, sizeof(void *), compare_ids);
	for (size_t i = 0; i < count && !rv; i++) {
		uint64_t id = le64toh(records[i]->id);

		rv = table_get(found, id) ? CKR_DEVICE_ERROR : table_put(found, id, records[i]);
	}
	return rv;
}

CK_RV layout_add(struct layout *layout, uint64_t offset, struct keyway_field part,
		 struct table *found)
{
	CK_RV rv = part.length % ALIGNMENT ? CKR_DEVICE_ERROR : CKR_OK;
	SCOPED_BUFFER pointers = {};

	for (size_t at = 0; at < part.length && !rv;) {
		struct keyway_field rest = { (const uint8_t *)part.data + at, part.length - at };
		const struct record *record;

		if (all_zero(rest.data, ALIGNMENT)) {
			at += ALIGNMENT;
			continue;
		}
		record = log_next(&rest);
		if (!record || record_removes(record))
			return CKR_DEVICE_ERROR;
		rv = add_place(layout, offset + at, record) ?:
			     buffer_append(&pointers, &record, sizeof(void *));
		at += roundup(record_size(record), ALIGNMENT);
	}
	return rv || !found ? rv : fill_table(&pointers, found);
}

static size_t index_of(const struct layout *layout, uint64_t id)
{
	size_t at = 0;

	while (at < count_of(layout) && places_of(layout)[at].id != id)
		at++;
	return at;
}

bool layout_find(const struct layout *layout, uint64_t id, struct place *place)
{
	size_t at = index_of(layout, id);

	if (at < count_of(layout))
		*place = places_of(layout)[at];
	return at < count_of(layout);
}

void layout_remove(struct layout *layout, uint64_t id)
{
	size_t at = index_of(layout, id);
	struct place *place = &places_of(layout)[at];

	layout->used -= place->size;
	toggle_digest(layout, place);
	memmove(place, place + 1, (count_of(layout) - at - 1) * sizeof(*place));
	layout->places.length -= sizeof(*place);
}

uint64_t layout_end(const struct layout *layout)
{
	const struct place *last;

	if (!count_of(layout))
		return 0;
	last = &places_of(layout)[count_of(layout) - 1];
	return last->offset + last->size;
}

uint64_t layout_room(const struct layout *layout, uint64_t size)
{
	const struct place *places = places_of(layout);
	uint64_t free_from = 0;

	if (layout_end(layout) - layout->used < size)
		return layout_end(layout);
	for (size_t i = 0; i < count_of(layout) && places[i].offset - free_from < size; i++)
		free_from = places[i].offset + places[i].size;
	return free_from;
}

void layout_free(struct layout *layout)
{
	buffer_free(&layout->places);
	*layout = (struct layout){};
}
