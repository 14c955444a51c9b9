/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ranges of bus addresses that do not overlap, in a tree of <search.h>. */
#include <search.h>
#include <stddef.h>

#include "ranges.h"

/* Ranges that overlap count as equal. */
static int compare(const void *one, const void *other)
{
    const Range *a = one, *b = other;

    return (a->first > b->last) - (a->last < b->first);
}

bool range_set(Range *range, uint64_t addr, uint64_t size)
{
    *range = (Range){ addr, addr + size - 1 };
    return size && range->last >= addr;
}

bool ranges_add(void **tree, Range *range)
{
    Range **node = tsearch(range, tree, compare);

    return node && *node == range;
}

Range *ranges_find(void *const *tree, uint64_t addr)
{
    Range **node = tfind(&(Range){ addr, addr }, tree, compare);

    return node ? *node : NULL;
}

Range *ranges_take(void **tree, uint64_t addr, uint64_t size)
{
    Range *range = ranges_find(tree, addr);

    if (!range || range->first != addr || range_size(range) != size) {
        return NULL;
    }
    tdelete(range, tree, compare);
    return range;
}
