/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's shared memory, as the link remembers it for each new engines. */
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/ranges.h"
#include "regions.h"

/* One for each memory backend. Behind an IOMMU, each has many regions. */
#define MAX_FILES 256

typedef struct File {
    size_t regions; /* 0 if this place is free */
    dev_t device;
    ino_t inode;
    int mode, fd;
} File;

typedef struct Region {
    Range range;
    Order map;
    File *file;
} Region;

typedef struct Visit {
    bool (*visit)(const Order *map, int fd);
    bool ok;
} Visit;

static File files[MAX_FILES];
static void *tree;

static File *hold_file(int fd)
{
    int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
    File *spare = NULL;
    struct stat status;

    if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
        return NULL;
    }
    for (File *file = files; file < files + MAX_FILES; file++) {
        if (!file->regions) {
            spare = spare ?: file;
        } else if (file->device == status.st_dev &&
                   file->inode == status.st_ino && file->mode == mode) {
            file->regions++;
            return file;
        }
    }
    fd = spare ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0) {
        return NULL;
    }
    *spare = (File){ 1, status.st_dev, status.st_ino, mode, fd };
    return spare;
}

static void free_region(Region *region)
{
    if (region && region->file && !--region->file->regions) {
        close(region->file->fd);
    }
    free(region);
}

bool regions_add(const Order *map, int fd)
{
    Region *region = malloc(sizeof(*region));

    if (!region) {
        return false;
    }
    *region = (Region){ .map = *map, .file = hold_file(fd) };
    if (!region->file || !range_set(&region->range, map->addr, map->size) ||
        !ranges_add(&tree, &region->range)) {
        free_region(region);
        return false;
    }
    return true;
}

bool regions_remove(uint64_t addr, uint64_t size)
{
    Region *region = (Region *)ranges_take(&tree, addr, size);
    bool found = region;

    free_region(region);
    return found;
}

static void visit_node(const void *node, VISIT which, void *opaque)
{
    const Region *region = *(Region *const *)node;
    Visit *walk = opaque;

    if (walk->ok && (which == postorder || which == leaf)) {
        walk->ok = walk->visit(&region->map, region->file->fd);
    }
}

bool regions_visit(bool (*visit)(const Order *map, int fd))
{
    Visit walk = { visit, true };

    twalk_r(tree, visit_node, &walk);
    return walk.ok;
}
