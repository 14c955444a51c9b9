/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Segment lists: checking, mapping and copying. */
#include <endian.h>
#include <string.h>

#include "buffer.h"

#define SEGMENTS_AT_ONCE 64

static bool wraps(uint64_t addr, size_t length)
{
    return length && addr + (length - 1) < addr;
}

enum kw_status kw_memory_read(KwMemory *memory, uint64_t addr, void *to,
                              size_t length)
{
    if (wraps(addr, length)) {
        return KW_STATUS_BAD_ADDRESS;
    }
    for (size_t done = 0, run; done < length; done += run) {
        const void *from;

        run = length - done;
        from = memory->map(memory, addr + done, &run, false);
        if (!from) {
            return KW_STATUS_BAD_ADDRESS;
        }
        memcpy((uint8_t *)to + done, from, run);
    }
    return KW_STATUS_OK;
}

static bool add_span(KwBuffer *buffer, uint8_t *start, size_t length)
{
    KwSpan *next = &buffer->spans[buffer->count];

    if (buffer->count && next[-1].start + next[-1].length == start) {
        next[-1].length += length;
    } else if (buffer->count < KW_MAX_SPANS) {
        *next = (KwSpan){ start, length };
        buffer->count++;
    } else {
        return false;
    }
    buffer->length += length;
    return true;
}

static enum kw_status add_range(KwBuffer *buffer, KwMemory *memory,
                                uint64_t addr, size_t length, bool write)
{
    if (wraps(addr, length)) {
        return KW_STATUS_BAD_ADDRESS;
    }
    for (size_t done = 0, run; done < length; done += run) {
        uint8_t *start;

        run = length - done;
        start = memory->map(memory, addr + done, &run, write);
        if (!start || !add_span(buffer, start, run)) {
            return KW_STATUS_BAD_ADDRESS;
        }
    }
    return KW_STATUS_OK;
}

static enum kw_status add_segment(KwBuffer *buffer, KwMemory *memory,
                                  const struct kw_segment *segment,
                                  size_t total, bool write)
{
    size_t length = le32toh(segment->length);

    if (segment->reserved) {
        return KW_STATUS_BAD_COMMAND;
    }
    if (!length || length > total - buffer->length) {
        return KW_STATUS_BAD_LENGTH;
    }
    return add_range(buffer, memory, le64toh(segment->addr), length, write);
}

enum kw_status kw_buffer_map_range(KwBuffer *buffer, KwMemory *memory,
                                   uint64_t addr, size_t length, bool write)
{
    buffer->length = 0;
    buffer->count = 0;
    return add_range(buffer, memory, addr, length, write);
}

enum kw_status kw_buffer_map(KwBuffer *buffer, KwMemory *memory,
                             const struct kw_buffer *described, bool write)
{
    uint64_t addr = le64toh(described->addr);
    size_t length = le32toh(described->length);
    size_t left = le16toh(described->segments);

    if (!left) {
        return kw_buffer_map_range(buffer, memory, addr, length, write);
    }
    if (wraps(addr, left * sizeof(struct kw_segment))) {
        return KW_STATUS_BAD_ADDRESS;
    }

    buffer->length = 0;
    buffer->count = 0;
    while (left) {
        struct kw_segment batch[SEGMENTS_AT_ONCE] = { 0 };
        size_t count = left < SEGMENTS_AT_ONCE ? left : SEGMENTS_AT_ONCE;
        enum kw_status status;

        status = kw_memory_read(memory, addr, batch, count * sizeof(*batch));
        for (size_t i = 0; !status && i < count; i++) {
            status = add_segment(buffer, memory, &batch[i], length, write);
        }
        if (status) {
            return status;
        }
        addr += sizeof(batch);
        left -= count;
    }
    return buffer->length == length ? KW_STATUS_OK : KW_STATUS_BAD_LENGTH;
}

void kw_buffer_written(const KwBuffer *buffer, KwMemory *memory, size_t length)
{
    for (const KwSpan *span = buffer->spans; length; span++) {
        size_t run = span->length < length ? span->length : length;

        memory->written(memory, span->start, run);
        length -= run;
    }
}

void kw_buffer_zero(const KwBuffer *buffer)
{
    for (size_t i = 0; i < buffer->count; i++) {
        memset(buffer->spans[i].start, 0, buffer->spans[i].length);
    }
}

void kw_cursor_skip(KwCursor *cursor, size_t length)
{
    while (length) {
        size_t run = kw_cursor_run(cursor, length);

        length -= run;
        cursor->offset += run;
        if (cursor->offset == cursor->span->length) {
            cursor->span++;
            cursor->offset = 0;
        }
    }
}

void kw_cursor_read(KwCursor *cursor, void *to, size_t length)
{
    for (size_t done = 0, run; done < length; done += run) {
        run = kw_cursor_run(cursor, length - done);
        /* Not memcpy(): a host can make a backup overlap its source. */
        memmove((uint8_t *)to + done, kw_cursor_pointer(cursor), run);
        kw_cursor_skip(cursor, run);
    }
}

void kw_cursor_write(KwCursor *cursor, const void *from, size_t length)
{
    for (size_t done = 0, run; done < length; done += run) {
        run = kw_cursor_run(cursor, length - done);
        memcpy(kw_cursor_pointer(cursor), (const uint8_t *)from + done, run);
        kw_cursor_skip(cursor, run);
    }
}

void kw_buffer_read(const KwBuffer *buffer, size_t offset, void *to,
                    size_t length)
{
    KwCursor cursor = kw_cursor(buffer);

    kw_cursor_skip(&cursor, offset);
    kw_cursor_read(&cursor, to, length);
}

void kw_buffer_write(const KwBuffer *buffer, const void *from, size_t length)
{
    KwCursor cursor = kw_cursor(buffer);

    kw_cursor_write(&cursor, from, length);
}

void kw_buffer_copy(const KwBuffer *to, const KwBuffer *from, size_t length)
{
    KwCursor source = kw_cursor(from);

    for (const KwSpan *span = to->spans; length; span++) {
        size_t run = span->length < length ? span->length : length;

        kw_cursor_read(&source, span->start, run);
        length -= run;
    }
}
