/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Files of one value. A path is relative to the open folder @dir, unless it is absolute. Whatever
 * returns bool leaves the cause of a failure in errno.
 */
#ifndef KEYWAYCTL_SYSFS_H
#define KEYWAYCTL_SYSFS_H

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>

#include "libuser/tools/shared/cli.h"

#define CLASS_DIR  "/sys/class/keyway"
#define DRIVER_DIR "/sys/bus/pci/drivers/keyway"
#define MODULE_DIR "/sys/module/keyway"

/* The entries of a folder, with numbers in order: keyway2 comes before keyway10. */
struct listing {
	struct dirent **entries;
	int count;
};

bool sysfs_exists(const char *path);
int sysfs_open_dir(const char *path);
bool sysfs_read_word(int dir, const char *path, struct word *word);
bool sysfs_read_number(int dir, const char *path, uint64_t *number);
bool sysfs_reread_number(int fd, uint64_t *number);
/* The last component of a link's target */
bool sysfs_read_link(int dir, const char *path, struct word *word);
bool sysfs_write(int dir, const char *path, const char *text);

/* A folder that cannot be read has no entries. */
struct listing sysfs_list(const char *path);
void sysfs_free_listing(struct listing *listing);

#endif
