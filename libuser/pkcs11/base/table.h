/* SPDX-License-Identifier: BSD-2-Clause */
/* A map from numbers to pointers, in order, which is fast when new keys are the largest. */
#ifndef KEYWAY_PKCS11_TABLE_H
#define KEYWAY_PKCS11_TABLE_H

#include "cryptoki.h"

struct table_row {
	uint64_t key;
	void *item; /* NULL once removed */
};

struct table {
	struct table_row *rows;
	size_t used, room, items;
};

void *table_get(const struct table *table, uint64_t key);
/* Adds or replaces. Only adding can fail. */
CK_RV table_put(struct table *table, uint64_t key, void *item);
/* Adds under the next free number after *last, which it updates. It skips 0 if it wraps. */
CK_RV table_put_next(struct table *table, CK_ULONG *last, void *item);
void table_remove(struct table *table, uint64_t key);
/* Start with *cursor at 0. Items may be removed or replaced on the way, but not added. */
void *table_next(const struct table *table, size_t *cursor);
void table_free(struct table *table);
#define SCOPED_TABLE SCOPED(table_free) struct table

#endif /* KEYWAY_PKCS11_TABLE_H */
