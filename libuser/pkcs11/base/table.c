// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "table.h"

static size_t first_not_below(const struct table *table, uint64_t key)
{
	size_t low = 0, high = table->used;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->rows[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct table_row *find_row(const struct table *table, uint64_t key)
{
	size_t at = first_not_below(table, key);

	return at < table->used && table->rows[at].key == key ? &table->rows[at] : NULL;
}

void *table_get(const struct table *table, uint64_t key)
{
	const struct table_row *row = find_row(table, key);

	return row ? row->item : NULL;
}

/* Drops the removed rows, and leaves as many free as there are in use. */
static CK_RV make_room(struct table *table)
{
	size_t room = 2 * table->items + 16, used = 0;
	struct table_row *rows = calloc(room, sizeof(*rows));

	if (!rows)
		return CKR_HOST_MEMORY;
	for (size_t i = 0; i < table->used; i++)
		if (table->rows[i].item)
			rows[used++] = table->rows[i];
	free(table->rows);
	*table = (struct table){ .rows = rows, .used = used, .room = room, .items = used };
	return CKR_OK;
}

CK_RV table_put(struct table *table, uint64_t key, void *item)
{
	struct table_row *row = find_row(table, key);

	if (!row) {
		size_t at;

		if (table->used == table->room && make_room(table))
			return CKR_HOST_MEMORY;
		at = first_not_below(table, key);
		row = &table->rows[at];
		memmove(row + 1, row, (table->used++ - at) * sizeof(*row));
		*row = (struct table_row){ .key = key };
	}
	table->items += !row->item;
	row->item = item;
	return CKR_OK;
}

CK_RV table_put_next(struct table *table, CK_ULONG *last, void *item)
{
	do {
		++*last;
	} while (!*last || table_get(table, *last));
	return table_put(table, *last, item);
}

void table_remove(struct table *table, uint64_t key)
{
	struct table_row *row = find_row(table, key);

	if (row && row->item) {
		row->item = NULL;
		table->items--;
	}
}

void *table_next(const struct table *table, size_t *cursor)
{
	while (*cursor < table->used) {
		void *item = table->rows[(*cursor)++].item;

		if (item)
			return item;
	}
	return NULL;
}

void table_free(struct table *table)
{
	free(table->rows);
	*table = (struct table){};
}
