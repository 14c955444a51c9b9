/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The guest's memory, mapped into the engines' process. Workers read the tree
 * with no lock, so it changes only while the card is paused.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "../../core/control.h"
#include "../base/ranges.h"
#include "memory.h"

typedef struct Mapping {
    Range range;
    uint8_t *start;
    uint64_t reachable; /* bytes, since the file may end before the range */
    int protection;
    void *pages;
    size_t pages_length;
    size_t ring_pages; /* under the big lock */
} Mapping;

static void *tree;
static __thread Mapping *last_translated;

static bool map_file(Mapping *mapping, const Order *map, int fd)
{
    uint64_t offset = map->value, slack;
    struct stat file;

    /* The rings' atomic accesses need the guest's alignment to be ours. */
    if (fstat(fd, &file) || offset >= (uint64_t)file.st_size ||
        (map->addr - offset) % KEYWAY_PAGE_SIZE) {
        return false;
    }
    /* A file of huge pages is mapped only in whole ones. */
    slack = offset % file.st_blksize;
    mapping->reachable = MIN(map->size, file.st_size - offset);
    mapping->protection = (int)map->protection;
    mapping->pages_length = roundup(slack + mapping->reachable,
                                    (uint64_t)file.st_blksize);
    mapping->pages = mmap(NULL, mapping->pages_length, mapping->protection,
                          MAP_SHARED, fd, (off_t)(offset - slack));
    if (mapping->pages == MAP_FAILED) {
        return false;
    }
    munlock(mapping->pages, mapping->pages_length);
    mapping->start = (uint8_t *)mapping->pages + slack;
    return true;
}

static void free_mapping(Mapping *mapping)
{
    if (mapping && mapping->start) {
        munmap(mapping->pages, mapping->pages_length);
    }
    free(mapping);
}

void memory_map(KeywayCard *card, const Order *map, int fd)
{
    Mapping *mapping = calloc(1, sizeof(*mapping));
    bool added = false;

    if (mapping && range_set(&mapping->range, map->addr, map->size) &&
        map_file(mapping, map, fd)) {
        keyway_set_paused(card, true);
        added = ranges_add(&tree, &mapping->range);
        keyway_set_paused(card, false);
    }
    if (!added) {
        free_mapping(mapping);
    }
}

void memory_unmap(KeywayCard *card, uint64_t addr, uint64_t size)
{
    Mapping *mapping;

    keyway_set_paused(card, true);
    mapping = (Mapping *)ranges_take(&tree, addr, size);
    if (mapping && mapping->ring_pages) {
        keyway_fail(card, KW_FATAL_QUEUE_DMA, "a ring was unmapped");
    }
    keyway_set_paused(card, false);
    free_mapping(mapping);
}

void *memory_translate(KeywayCard *card, uint64_t addr, size_t *length,
                       bool write)
{
    Mapping *mapping = (Mapping *)ranges_find(&tree, addr);
    uint64_t offset = mapping ? addr - mapping->range.first : 0;

    if (!mapping || offset >= mapping->reachable ||
        !(mapping->protection & (write ? PROT_WRITE : PROT_READ))) {
        return NULL;
    }
    *length = MIN(*length, mapping->reachable - offset);
    last_translated = mapping;
    return mapping->start + offset;
}

void *memory_pin(void *page)
{
    last_translated->ring_pages++;
    return last_translated;
}

void memory_unpin(void *pinned)
{
    ((Mapping *)pinned)->ring_pages--;
}
