// SPDX-License-Identifier: BSD-2-Clause
/* What sockets of every type need. The kernel's cookie for each tells the library's own. */
#include <errno.h>
#include <string.h>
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

void kw_add_control(struct msghdr *message, int type, const void *data, size_t length)
{
	struct cmsghdr *header = (void *)((char *)message->msg_control + message->msg_controllen);

	header->cmsg_level = SOL_ALG;
	header->cmsg_type = type;
	header->cmsg_len = CMSG_LEN(length);
	memcpy(CMSG_DATA(header), data, length);
	message->msg_controllen += CMSG_SPACE(length);
}
