/* SPDX-License-Identifier: BSD-2-Clause */
/* Where each record lies in a body of format 2, where the gaps are, and the digest of it all. */
#ifndef KEYWAY_PKCS11_LAYOUT_H
#define KEYWAY_PKCS11_LAYOUT_H

#include "format.h"

struct place {
	uint64_t id;
	uint64_t offset, size; /* in the body, with the padding */
	uint8_t digest[SHA256_SIZE];
};

struct layout {
	struct buffer places; /* by offset */
	uint64_t used;	      /* the sum of their sizes */
	uint8_t digest[SHA256_SIZE];
};

/* Appends each record of @log to @body, with its padding. */
CK_RV layout_pad(struct keyway_field log, struct buffer *body);

/*
 * Adds the records in @part of a body, which lies at @offset and where the layout has none. @found,
 * unless it is NULL, gets them by id. Bytes that are neither record nor zero are CKR_DEVICE_ERROR.
 */
CK_RV layout_add(struct layout *layout, uint64_t offset, struct keyway_field part,
		 struct table *found);
/* False if there is no such record. */
bool layout_find(const struct layout *layout, uint64_t id, struct place *place);
void layout_remove(struct layout *layout, uint64_t id);
/* The first offset with @size bytes free: a gap, or layout_end(). */
uint64_t layout_room(const struct layout *layout, uint64_t size);
uint64_t layout_end(const struct layout *layout);
void layout_free(struct layout *layout);

#endif /* KEYWAY_PKCS11_LAYOUT_H */
