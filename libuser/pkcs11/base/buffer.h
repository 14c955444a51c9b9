/* SPDX-License-Identifier: BSD-2-Clause */
/* Bytes that grow, and are wiped when they move or are freed. */
#ifndef KEYWAY_PKCS11_BUFFER_H
#define KEYWAY_PKCS11_BUFFER_H

#include "cryptoki.h"

struct buffer {
	uint8_t *data;
	size_t length, room;
	bool secret; /* keep it out of core dumps and swap */
};

/* Returns where the caller is to put @length more bytes, or NULL. */
uint8_t *buffer_extend(struct buffer *buffer, size_t length);
CK_RV buffer_append(struct buffer *buffer, const void *data, size_t length);
void buffer_free(struct buffer *buffer);
#define SCOPED_BUFFER SCOPED(buffer_free) struct buffer

static inline struct keyway_field buffer_contents(const struct buffer *buffer)
{
	return BYTES(buffer->data, buffer->length);
}

#endif /* KEYWAY_PKCS11_BUFFER_H */
