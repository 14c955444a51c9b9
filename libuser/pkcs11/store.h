/* SPDX-License-Identifier: BSD-2-Clause */
/* A log of records in a file. Writing the header is what makes any change happen. */
#ifndef KEYWAY_PKCS11_STORE_H
#define KEYWAY_PKCS11_STORE_H

#include "buffer.h"
#include "file.h"
#include "format.h"

struct store {
	struct file file;
	bool known; /* the rest says what store_read() has delivered */
	struct store_header header;
	struct timespec modified;
};

/* All of these need the file's lock, and those that write need a store_read() under it first. */

/* Gives the records that are new since the last call or, with *whole, all of them. */
CK_RV store_read(struct store *store, struct buffer *log, bool *whole);

/* Commits @records. They come back from the next store_read(), as do these other changes. */
CK_RV store_append(struct store *store, struct keyway_field records, uint64_t last_id);
CK_RV store_set_header(struct store *store, struct store_header *header);

/* Rewrites the log without what has been replaced or removed. */
CK_RV store_compact(struct store *store);

#endif /* KEYWAY_PKCS11_STORE_H */
