/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's memory, and a command's buffers as runs of it. */
#ifndef KEYWAY_ENGINE_BUFFER_H
#define KEYWAY_ENGINE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/keyway_card.h"

/*
 * The host's memory. The engine maps everything that a command needs before
 * its first write, so a command whose map() or acquire() failed has changed
 * nothing and may be run again.
 */
typedef struct KwMemory KwMemory;
struct KwMemory {
    /*
     * Returns a pointer to bus address @addr, or NULL if it is out of reach.
     * May shorten *@length, but not to 0. The pointer is good until release()
     * or the end of the command.
     */
    void *(*map)(KwMemory *memory, uint64_t addr, size_t *length, bool write);
    /* Reports a write through pointers from map(). */
    void (*written)(KwMemory *memory, void *start, size_t length);
    /*
     * These bracket slow work, which touches no host memory. If acquire()
     * fails, the command's outcome means nothing.
     */
    void (*release)(KwMemory *memory);
    bool (*acquire)(KwMemory *memory);
};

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
void kw_buffer_write(const KwBuffer *buffer, const void *from, size_t length);
void kw_buffer_copy(const KwBuffer *to, const KwBuffer *from, size_t length);

enum kw_status kw_memory_read(KwMemory *memory, uint64_t addr, void *to,
                              size_t length);

static inline bool kw_is_zero(const void *start, size_t length)
{
    const uint8_t *bytes = start;
    uint8_t any = 0;

    for (size_t i = 0; i < length; i++) {
        any |= bytes[i];
    }
    return !any;
}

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
