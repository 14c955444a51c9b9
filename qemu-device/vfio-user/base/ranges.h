/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ranges of bus addresses that do not overlap, in a tree of <search.h>. */
#ifndef KEYWAYD_RANGES_H
#define KEYWAYD_RANGES_H

#include <stdbool.h>
#include <stdint.h>

/* The first member of whatever a tree holds. */
typedef struct Range {
    uint64_t first, last;
} Range;

/* Fails if the range is empty, or wraps round. */
bool range_set(Range *range, uint64_t addr, uint64_t size);
/* Fails if it overlaps one that is there, or memory runs out. */
bool ranges_add(void **tree, Range *range);
Range *ranges_find(void *const *tree, uint64_t addr);
/* Takes out, and returns, only a range with exactly these bounds. */
Range *ranges_take(void **tree, uint64_t addr, uint64_t size);

static inline uint64_t range_size(const Range *range)
{
    return range->last - range->first + 1;
}

#endif
