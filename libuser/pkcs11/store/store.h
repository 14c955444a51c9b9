/* SPDX-License-Identifier: BSD-2-Clause */
/* Records in a file. Writing the header is what makes any change happen. */
#ifndef KEYWAY_PKCS11_STORE_H
#define KEYWAY_PKCS11_STORE_H

#include "file.h"
#include "layout.h"

struct store {
	struct file file;
	bool known; /* the rest says what store_read() has delivered */
	struct store_header header;
	struct timespec modified;
	struct layout layout; /* empty in format 1 */
	struct buffer keys;   /* the key record; for format 1, one made from its header */
};

static inline const struct key_record *store_keys(const struct store *store)
{
	return (const struct key_record *)store->keys.data;
}

/* All of these need the file's lock, and all but the first need a store_read() under it. */

/* Gives a log of the objects that are new since the last call or, with *whole, of all of them. */
CK_RV store_read(struct store *store, struct buffer *log, bool *whole);
/* Gives all of them from the file, so that damage is found and not papered over from memory. */
CK_RV store_read_all(struct store *store, struct buffer *log);
void store_forget(struct store *store);

/* These are in store_write.c. They leave the file in format 2. */

/*
 * Commits @records: new objects, or one that replaces or removes an object. The next store_read()
 * does not give them again. *erased is false if the old record could not be overwritten yet.
 */
CK_RV store_change(struct store *store, struct keyway_field records, uint64_t last_id,
		   bool *erased);
/* Replaces everything. Of @header only the serial, label and last id count. */
CK_RV store_rewrite(struct store *store, const struct store_header *header,
		    struct keyway_field keys, struct keyway_field log);
/* Makes an empty token where there is no file, with no lock. As for file_create(). */
CK_RV store_create(struct store *store, const struct store_header *header, struct keyway_field keys,
		   bool *made);

/* Whether the file is of format 2, and holds nothing that an unfinished write left. */
bool store_is_tidy(const struct store *store);
CK_RV store_tidy(struct store *store);

#endif /* KEYWAY_PKCS11_STORE_H */
