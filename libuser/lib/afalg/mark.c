// SPDX-License-Identifier: BSD-2-Clause
/* Recognizes the library's own sockets, by the cookie that the kernel gives each. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "afalg.h"

uint64_t kw_mark_socket(int fd)
{
	socklen_t length = sizeof(uint64_t);
	uint64_t cookie;

	if (getsockopt(fd, SOL_SOCKET, SO_COOKIE, &cookie, &length))
		return 0;
	return cookie << 32 | (uint32_t)fd;
}

int kw_marked_socket(uint64_t mark)
{
	int fd = (int)(uint32_t)mark;

	return mark && kw_mark_socket(fd) == mark ? fd : -EBADF;
}

void kw_close_marked_socket(uint64_t mark)
{
	int fd = kw_marked_socket(mark);

	if (fd >= 0)
		close(fd);
}
