// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "buffer.h"
#include "libuser/base/secret_memory.h"

uint8_t *buffer_extend(struct buffer *buffer, size_t length)
{
	size_t before = buffer->length;

	if (length > SIZE_MAX / 4 || before > SIZE_MAX / 4)
		return NULL;
	if (!buffer->data || length > buffer->room - before) {
		size_t room = 2 * before + length + 64;
		uint8_t *data = buffer->secret ? secret_alloc(room) : malloc(room);

		if (!data)
			return NULL;
		if (buffer->data)
			memcpy(data, buffer->data, before);
		buffer_free(buffer);
		buffer->data = data;
		buffer->room = room;
	}
	buffer->length = before + length;
	return buffer->data + before;
}

CK_RV buffer_append(struct buffer *buffer, const void *data, size_t length)
{
	uint8_t *end;

	if (!length)
		return CKR_OK;
	end = buffer_extend(buffer, length);
	if (!end)
		return CKR_HOST_MEMORY;
	memcpy(end, data, length);
	return CKR_OK;
}

void buffer_free(struct buffer *buffer)
{
	if (buffer->data && buffer->secret) {
		secret_free(buffer->data, buffer->room);
	} else if (buffer->data) {
		explicit_bzero(buffer->data, buffer->room);
		free(buffer->data);
	}
	*buffer = (struct buffer){ .secret = buffer->secret };
}
