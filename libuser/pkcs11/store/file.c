// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "file.h"

#define DEFAULT_FOLDER "/var/lib/keyway/token"
#define PATIENCE_MS    1000

static CK_RV failure(const char *action, const char *path)
{
	int error = errno;

	say("cannot %s %s: %m", action, path);
	if (error == ENOSPC || error == EDQUOT || error == EFBIG)
		return CKR_DEVICE_MEMORY;
	return error == EROFS ? CKR_TOKEN_WRITE_PROTECTED : CKR_DEVICE_ERROR;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The program may have closed the descriptor, and be using its number for something else. */
static void check_descriptor(struct file *file)
{
	struct stat now;

	if (file->fd >= 0 && !fstat(file->fd, &now) && same_file(&now, &file->status))
		file->status = now;
	else
		file->fd = -1;
}

void file_close(struct file *file)
{
	check_descriptor(file);
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

const char *file_folder(void)
{
	const char *folder = secure_getenv("KEYWAY_TOKEN_DIR");

	return folder && *folder ? folder : DEFAULT_FOLDER;
}

CK_RV file_set_folder(struct file *file, const char *folder)
{
	char *current = NULL, *path;
	int length;

	if (folder[0] != '/') {
		current = getcwd(NULL, 0);
		if (!current)
			return failure("find", folder);
	}
	length = asprintf(&path, "%s%s%s/token", current ?: "", current ? "/" : "", folder);
	free(current);
	if (length < 0)
		return CKR_HOST_MEMORY;
	if (!file->path || strcmp(file->path, path))
		file_close(file);
	free(file->path);
	file->path = path;
	return CKR_OK;
}

static CK_RV open_file(struct file *file)
{
	const int flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
	int fd = open(file->path, O_RDWR | flags);

	file->read_only = fd < 0 && (errno == EACCES || errno == EPERM || errno == EROFS);
	if (file->read_only)
		fd = open(file->path, O_RDONLY | flags);
	if (fd < 0 && errno == EACCES)
		return FILE_FORBIDDEN;
	if (fd < 0)
		return errno == ENOENT ? FILE_ABSENT : failure("open", file->path);

	/* As a standard stream's number, it would have messages written into it. */
	file->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	if (file->fd < 0)
		return failure("open", file->path);
	if (!fstat(file->fd, &file->status) && S_ISREG(file->status.st_mode))
		return CKR_OK;
	close(file->fd);
	file->fd = -1;
	return report(CKR_DEVICE_ERROR, "%s is not a regular file", file->path);
}

/* Follows the path if the file has been removed or replaced, but not if it is out of reach. */
static CK_RV find_file(struct file *file)
{
	struct stat named;

	check_descriptor(file);
	if (file->fd >= 0 && (!file->status.st_nlink ||
			      (!stat(file->path, &named) && !same_file(&named, &file->status))))
		file_close(file);
	return file->fd < 0 ? open_file(file) : CKR_OK;
}

/* Not flock(), whose locks a parent and child would share through the descriptor. */
static int set_lock(const struct file *file, int command, short type)
{
	struct flock lock = { .l_type = type, .l_whence = SEEK_SET };

	return TEMP_FAILURE_RETRY(fcntl(file->fd, command, &lock));
}

/* Whoever may read the file can keep writers out for ever. That must not pass for a hang of ours. */
static void name_stubborn_reader(const struct file *file)
{
	pid_t reader = 0;

	for (int waited = 0; waited < PATIENCE_MS; waited++) {
		struct flock held = { .l_type = F_WRLCK, .l_whence = SEEK_SET };

		if (fcntl(file->fd, F_GETLK, &held) || held.l_type != F_RDLCK ||
		    (waited && held.l_pid != reader))
			return;
		reader = held.l_pid;
		usleep(1000);
	}
	say("waiting for process %d to give up its read lock on %s", reader, file->path);
}

CK_RV file_lock(struct file *file, enum file_lock lock)
{
	bool waits = lock == FILE_READ || lock == FILE_WRITE;
	CK_RV rv = find_file(file);

	if (rv)
		return rv;
	if (lock_is_for_writing(lock) && file->read_only)
		return CKR_TOKEN_WRITE_PROTECTED;
	if (lock == FILE_WRITE)
		name_stubborn_reader(file);
	if (!set_lock(file, waits ? F_SETLKW : F_SETLK,
		      lock_is_for_writing(lock) ? F_WRLCK : F_RDLCK))
		return CKR_OK;
	if (!waits && (errno == EAGAIN || errno == EACCES))
		return CKR_CANT_LOCK;
	return failure("lock", file->path);
}

void file_unlock(struct file *file)
{
	set_lock(file, F_SETLK, F_UNLCK);
}

CK_RV file_restat(struct file *file)
{
	return fstat(file->fd, &file->status) ? failure("examine", file->path) : CKR_OK;
}

CK_RV file_read(const struct file *file, uint64_t offset, void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t got = pread(file->fd, (char *)data + done, length - done, offset + done);

		if (got > 0)
			done += got;
		else if (!got)
			return report(CKR_DEVICE_ERROR, "%s is damaged: it has been cut short",
				      file->path);
		else if (errno != EINTR)
			return failure("read", file->path);
	}
	return CKR_OK;
}

CK_RV file_write(const struct file *file, uint64_t offset, const void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t put = pwrite(file->fd, (const char *)data + done, length - done,
				     offset + done);

		if (put >= 0)
			done += put;
		else if (errno != EINTR)
			return failure("write", file->path);
	}
	return TEMP_FAILURE_RETRY(fdatasync(file->fd)) ? failure("write", file->path) : CKR_OK;
}

CK_RV file_erase(const struct file *file, uint64_t offset, size_t length)
{
	void *zeros = calloc(1, length);
	CK_RV rv = zeros ? file_write(file, offset, zeros, length) : CKR_HOST_MEMORY;

	free(zeros);
	return rv;
}

CK_RV file_trim(struct file *file, uint64_t length)
{
	CK_RV rv = file_restat(file);

	if (!rv && (uint64_t)file->status.st_size > length && ftruncate(file->fd, length))
		return failure("shorten", file->path);
	return rv;
}

/* Makes the name of @path last. A folder that we may not read was not changed by us. */
static CK_RV sync_parent(char *path)
{
	char *slash = strrchr(path, '/');
	CK_RV rv = CKR_OK;
	int fd;

	*slash = '\0';
	fd = open(slash == path ? "/" : path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	*slash = '/';
	if (fd < 0)
		return errno == EACCES ? CKR_OK : failure("create", path);
	if (fsync(fd) && errno != EINVAL)
		rv = failure("create", path);
	close(fd);
	return rv;
}

/* Only the last folder is private: the others may come to hold more than this token. */
static CK_RV make_folders(char *path)
{
	CK_RV rv = CKR_OK;

	for (char *slash = strchr(path + 1, '/'); slash && !rv; slash = strchr(slash + 1, '/')) {
		bool last = !strchr(slash + strspn(slash, "/"), '/');

		*slash = '\0';
		if (!mkdir(path, last ? 0700 : 0755))
			rv = sync_parent(path);
		else if (errno != EEXIST)
			rv = failure("create", path);
		*slash = '/';
	}
	return rv;
}

static CK_RV write_and_name(const struct file *file, char *temporary, const void *data,
			    size_t length, bool *made)
{
	struct file draft = { .path = file->path, .fd = mkostemp(temporary, O_CLOEXEC) };
	CK_RV rv;

	if (draft.fd < 0)
		return failure("create", file->path);
	rv = file_write(&draft, 0, data, length);
	close(draft.fd);
	if (!rv) {
		/* Unlike rename(), this never replaces a token. */
		*made = !link(temporary, file->path);
		if (!*made && errno != EEXIST)
			rv = failure("create", file->path);
	}
	unlink(temporary);
	return rv ?: sync_parent(temporary);
}

CK_RV file_create(const struct file *file, const void *data, size_t length, bool *made)
{
	char *temporary;
	CK_RV rv;

	*made = false;
	if (asprintf(&temporary, "%s.XXXXXX", file->path) < 0)
		return CKR_HOST_MEMORY;
	rv = make_folders(temporary) ?: write_and_name(file, temporary, data, length, made);
	free(temporary);
	return rv;
}
