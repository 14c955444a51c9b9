/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command's buffers, as runs of memory that the engine can address. */
#ifndef KEYWAY_ENGINE_BUFFER_H
#define KEYWAY_ENGINE_BUFFER_H

#include "../engine.h"

/* Enough for the largest buffer when no two 4 KiB pages are adjacent. */
#define KW_MAX_SPANS (KW_MAX_BULK_BYTES / 4096 + 2 * KW_MAX_SEGMENTS)

typedef struct KwSpan {
    uint8_t *start;
    size_t length;
} KwSpan;

typedef struct KwBuffer {
    size_t length;
    size_t count;
    KwSpan spans[KW_MAX_SPANS];
} KwBuffer;

/* A position in a buffer. Callers never move it past the end. */
typedef struct KwCursor {
    const KwSpan *span;
    size_t offset;
} KwCursor;

enum kw_status kw_buffer_map(KwBuffer *buffer, KwMemory *memory,
                             const struct kw_buffer *described, bool write);
enum kw_status kw_buffer_map_range(KwBuffer *buffer, KwMemory *memory,
                                   uint64_t addr, size_t length, bool write);
/* Reports a write to the first @length bytes. */
void kw_buffer_written(const KwBuffer *buffer, KwMemory *memory, size_t length);
void kw_buffer_zero(const KwBuffer *buffer);
void kw_buffer_read(const KwBuffer *buffer, size_t offset, void *to,
                    size_t length);
void kw_buffer_write(const KwBuffer *buffer, size_t offset, const void *from,
                     size_t length);
void kw_buffer_copy(const KwBuffer *to, const KwBuffer *from, size_t length);

enum kw_status kw_memory_read(KwMemory *memory, uint64_t addr, void *to,
                              size_t length);

static inline KwCursor kw_cursor(const KwBuffer *buffer)
{
    return (KwCursor){ .span = buffer->spans };
}

static inline uint8_t *kw_cursor_pointer(const KwCursor *cursor)
{
    return cursor->span->start + cursor->offset;
}

/* How many of the next @limit bytes, at least one, are contiguous. */
static inline size_t kw_cursor_run(const KwCursor *cursor, size_t limit)
{
    size_t run = cursor->span->length - cursor->offset;

    return run < limit ? run : limit;
}

void kw_cursor_skip(KwCursor *cursor, size_t length);
void kw_cursor_read(KwCursor *cursor, void *to, size_t length);
void kw_cursor_write(KwCursor *cursor, const void *from, size_t length);

#endif
