/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Messages that can carry a descriptor. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "channel.h"

typedef union Control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} Control;

bool channel_send(int socket, const void *message, size_t size, int fd)
{
    Control control = { .bytes = { 0 } };
    struct iovec part = { (void *)message, size };
    struct msghdr whole = { .msg_iov = &part, .msg_iovlen = 1 };

    if (fd >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof(fd));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
        whole.msg_control = &control;
        whole.msg_controllen = sizeof(control);
    }
    return sendmsg(socket, &whole, MSG_DONTWAIT | MSG_NOSIGNAL) ==
           (ssize_t)size;
}

bool channel_receive(int socket, void *message, size_t size, int *fd, int flags)
{
    Control control = { .bytes = { 0 } };
    struct iovec part = { message, size };
    struct msghdr whole = {
        .msg_iov = &part,
        .msg_iovlen = 1,
        .msg_control = &control,
        /* Without its padding, which has room for a second descriptor. */
        .msg_controllen = CMSG_LEN(sizeof(*fd)),
    };
    ssize_t received = recvmsg(socket, &whole, flags | MSG_CMSG_CLOEXEC);

    *fd = -1;
    if (received >= 0 && control.header.cmsg_len == CMSG_LEN(sizeof(*fd))) {
        memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
    }
    if (received != (ssize_t)size || whole.msg_flags & MSG_CTRUNC) {
        replace_fd(fd, -1);
        return false;
    }
    return true;
}

void replace_fd(int *place, int fd)
{
    if (*place >= 0) {
        close(*place);
    }
    *place = fd;
}
