// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sysfs.h"

bool sysfs_exists(const char *path)
{
	return !access(path, F_OK);
}

int sysfs_open_dir(const char *path)
{
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool close_keeping_errno(int fd, bool result)
{
	int error = errno;

	close(fd);
	errno = error;
	return result;
}

static bool reread_word(int fd, struct word *word)
{
	ssize_t length = pread(fd, word->text, sizeof(word->text) - 1, 0);

	if (length < 0)
		return false;
	word->text[length] = '\0';
	word->text[strcspn(word->text, "\n")] = '\0';
	return true;
}

bool sysfs_reread_number(int fd, uint64_t *number)
{
	struct word word;
	char *end;

	if (!reread_word(fd, &word))
		return false;
	*number = strtoull(word.text, &end, 10);
	if (end == word.text || *end) {
		errno = EBADMSG;
		return false;
	}
	return true;
}

bool sysfs_read_word(int dir, const char *path, struct word *word)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && close_keeping_errno(fd, reread_word(fd, word));
}

bool sysfs_read_number(int dir, const char *path, uint64_t *number)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && close_keeping_errno(fd, sysfs_reread_number(fd, number));
}

bool sysfs_read_link(int dir, const char *path, struct word *word)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(dir, path, target, sizeof(target) - 1);

	if (length < 0)
		return false;
	target[length] = '\0';
	*word = word_printf("%s", basename(target));
	return true;
}

bool sysfs_write(int dir, const char *path, const char *text)
{
	int fd = openat(dir, path, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && close_keeping_errno(fd, write(fd, text, strlen(text)) >= 0);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct listing sysfs_list(const char *path)
{
	struct listing listing = {};

	listing.count = scandir(path, &listing.entries, is_visible, versionsort);
	if (listing.count < 0)
		listing.count = 0;
	return listing;
}

void sysfs_free_listing(struct listing *listing)
{
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
}
