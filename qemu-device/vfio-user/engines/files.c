/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that each new engines' process reads again. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

size_t file_read(const char *path, void *bytes, size_t room)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    ssize_t length;

    if (fd < 0 || fstat(fd, &status)) {
        err(EXIT_FAILURE, "%s", path);
    }
    /* A pipe would be empty for the next engines. */
    if (!S_ISREG(status.st_mode)) {
        errx(EXIT_FAILURE, "%s is not a regular file", path);
    }
    length = read(fd, bytes, room);
    if (length < 0) {
        err(EXIT_FAILURE, "%s", path);
    }
    close(fd);
    return length;
}
