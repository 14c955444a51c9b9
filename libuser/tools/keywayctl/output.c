// SPDX-License-Identifier: BSD-2-Clause
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "keywayctl.h"
#include "output.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"

struct place {
	char file[PATH_MAX], folder[PATH_MAX];
};

static _Noreturn void refuse(const char *path, const char *doing, int error)
{
	if (error == EEXIST)
		die(EXIT_FAILURE, "%s exists; --force replaces it", path);
	die(EXIT_FAILURE, "cannot %s %s: %s", doing, path, strerror(error));
}

static void locate(const char *path, struct place *place)
{
	char copy[PATH_MAX];

	if (!realpath(path, place->file)) {
		if (errno != ENOENT || !*path || strlen(path) >= PATH_MAX)
			refuse(path, "write", errno);
		snprintf(place->file, sizeof(place->file), "%s", path);
	}
	memcpy(copy, place->file, sizeof(copy));
	snprintf(place->folder, sizeof(place->folder), "%s", dirname(copy));
}

void output_check(const char *path, enum output_mode mode)
{
	struct place place;
	struct stat status;

	locate(path, &place);
	if (!lstat(place.file, &status)) {
		if (!S_ISREG(status.st_mode))
			die(EXIT_FAILURE, "%s is not a regular file", path);
		if (mode == OUTPUT_CREATE)
			refuse(path, "write", EEXIST);
	}
	if (eaccess(place.folder, W_OK | X_OK))
		refuse(path, "write in the folder of", errno);
}

/*
 * An owner cannot give a file to a group that they are not in, such as root's after "chown USER".
 * The new file then has another group, which must get no more than anyone else.
 */
struct group_change {
	bool needed;
	bool had_rights; /* the old group's differed from anyone else's */
	bool in_acl;	 /* so the mode's bits for the group are the list's mask */
};

static void demote_group_in_acl(void *acl, size_t size, struct group_change *change)
{
	struct posix_acl_xattr_entry *entries = acl + sizeof(struct posix_acl_xattr_header);
	size_t count = (size - sizeof(struct posix_acl_xattr_header)) / sizeof(*entries);

	change->in_acl = true;
	/* The kernel lists the entry for anyone else last. */
	for (size_t i = 0; i < count; i++) {
		if (le16toh(entries[i].e_tag) == ACL_GROUP_OBJ) {
			change->had_rights = entries[i].e_perm != entries[count - 1].e_perm;
			entries[i].e_perm = entries[count - 1].e_perm;
		}
	}
}

static mode_t demote_group_in_mode(mode_t mode, struct group_change *change)
{
	mode_t demoted = (mode & ~0070) | (mode & 0007) << 3;

	change->had_rights = demoted != mode;
	return demoted;
}

/* Both an access control list and a security label say who may read the key. */
static bool copy_attributes(const char *from, int fd, struct group_change *change)
{
	static _Alignas(uint32_t) char value[XATTR_SIZE_MAX];
	static char names[XATTR_LIST_MAX];
	ssize_t length = listxattr(from, names, sizeof(names));

	if (length < 0)
		return errno == EOPNOTSUPP;
	fremovexattr(fd, ACL_ATTRIBUTE); /* which the folder may have handed down */
	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		ssize_t size;

		/* These vouch for the old contents. */
		if (!strcmp(name, "security.ima") || !strcmp(name, "security.evm"))
			continue;
		size = getxattr(from, name, value, sizeof(value));
		if (size > 0 && change->needed && !strcmp(name, ACL_ATTRIBUTE))
			demote_group_in_acl(value, size, change);
		if (size < 0 || fsetxattr(fd, name, value, size, 0))
			return false;
	}
	return true;
}

/* Returns what it could not do, with errno set, or NULL. */
static const char *copy_access(const char *from, int fd)
{
	struct group_change change = {};
	struct stat old;

	if (stat(from, &old) || fchown(fd, old.st_uid, -1))
		return "keep the owner of";
	change.needed = fchown(fd, -1, old.st_gid);
	if (!copy_attributes(from, fd, &change))
		return "keep the attributes of";
	if (change.needed && !change.in_acl)
		old.st_mode = demote_group_in_mode(old.st_mode, &change);
	/* Root reads the file without its group's rights, but another group would be shut out. */
	if (change.had_rights && old.st_gid != 0) {
		errno = EPERM;
		return "keep the group, which this user is not in, of";
	}
	return fchmod(fd, old.st_mode & ALLPERMS) ? "keep the mode of" : NULL;
}

static bool write_all(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(fd, bytes, length);

		if (written < 0)
			return false;
		bytes += written;
		length -= written;
	}
	return true;
}

static bool move(const char *from, const char *to, enum output_mode mode)
{
	if (mode != OUTPUT_CREATE)
		return !rename(from, to);
	if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
		return true;
	/* Network file systems lack that flag. */
	return errno == EINVAL && !link(from, to) && !unlink(from);
}

static void sync_folder(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return;
	if (fsync(fd) && errno != EINVAL)
		refuse(folder, "sync", errno);
	close(fd);
}

void output_write(const char *path, enum output_mode mode, const void *bytes, size_t length)
{
	char draft[PATH_MAX + 32];
	const char *failed = NULL;
	sigset_t all, before;
	struct place place;
	int fd, error;

	locate(path, &place);
	snprintf(draft, sizeof(draft), "%s/.keywayctl-XXXXXX", place.folder);
	/* So that no draft is left behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		refuse(path, "write", errno);

	if (mode == OUTPUT_UPDATE)
		failed = copy_access(place.file, fd);
	if (!failed &&
	    (!write_all(fd, bytes, length) || fsync(fd) || !move(draft, place.file, mode)))
		failed = "write";
	error = errno;
	close(fd);
	if (failed) {
		unlink(draft);
		refuse(path, failed, error);
	}
	sync_folder(place.folder);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
