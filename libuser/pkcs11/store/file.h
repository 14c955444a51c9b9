/* SPDX-License-Identifier: BSD-2-Clause */
/* The token's file: finding, creating and locking it, and moving bytes. */
#ifndef KEYWAY_PKCS11_FILE_H
#define KEYWAY_PKCS11_FILE_H

#include <sys/stat.h>

#include "base/cryptoki.h"

/*
 * It stays open, and is only ever changed in place, so that a process which has since dropped
 * root or entered a chroot can still use it. Its folder is not kept open: that would lead out
 * of the chroot.
 */
struct file {
	char *path;
	int fd; /* -1 if there is no file */
	bool read_only;
	struct stat status; /* as last seen */
};

enum file_lock {
	FILE_READ,
	FILE_READ_IF_FREE, /* CKR_CANT_LOCK if it is not */
	FILE_WRITE,
	FILE_WRITE_IF_FREE,
};

static inline bool lock_is_for_writing(enum file_lock lock)
{
	return lock == FILE_WRITE || lock == FILE_WRITE_IF_FREE;
}

/* Why there is no file to use. Neither is said aloud, and neither reaches the module's callers. */
#define FILE_ABSENT    (CKR_VENDOR_DEFINED + 1)
#define FILE_FORBIDDEN (CKR_VENDOR_DEFINED + 2)

/* KEYWAY_TOKEN_DIR, or the default. */
const char *file_folder(void);
CK_RV file_set_folder(struct file *file, const char *folder);
void file_close(struct file *file);
/* Makes the file and its folder, all or nothing. *made is false if someone else just did. */
CK_RV file_create(const struct file *file, const void *data, size_t length, bool *made);

/* Excludes other processes, but not threads. May give FILE_ABSENT or FILE_FORBIDDEN. */
CK_RV file_lock(struct file *file, enum file_lock lock);
void file_unlock(struct file *file);

CK_RV file_restat(struct file *file);
CK_RV file_read(const struct file *file, uint64_t offset, void *data, size_t length);
/* Returns once the bytes are on the disk. */
CK_RV file_write(const struct file *file, uint64_t offset, const void *data, size_t length);
/* Overwrites with zeros, likewise. */
CK_RV file_erase(const struct file *file, uint64_t offset, size_t length);
/* Drops whatever follows @length. */
CK_RV file_trim(struct file *file, uint64_t length);

#endif /* KEYWAY_PKCS11_FILE_H */
