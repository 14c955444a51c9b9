// SPDX-License-Identifier: GPL-2.0
/* A vfio-user client, written from the protocol's specification. */
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "daemon.h"

#define MAX_FDS 32

bool client_send(int socket, struct bytes message, const int *fds, size_t count)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(MAX_FDS * sizeof(int))];
	} rights = { .header = { CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr whole = {
		.msg_iov = &(struct iovec){ message.data, message.length },
		.msg_iovlen = 1,
		.msg_control = &rights,
		.msg_controllen = count ? rights.header.cmsg_len : 0,
	};

	MUST(count <= MAX_FDS);
	if (count)
		memcpy(CMSG_DATA(&rights.header), fds, count * sizeof(int));
	return sendmsg(socket, &whole, MSG_NOSIGNAL) == (ssize_t)message.length;
}

/* The reply's body replaces the request's, as far as it fits. */
int client_call(struct daemon *daemon, uint16_t command, void *body, size_t size, int fd)
{
	struct vfio_user_header header = { .cmd = command, .msg_size = sizeof(header) + size };
	size_t mark = bytes_mark(), length;
	uint8_t reply[1 << 17]; /* more than the largest region */
	bool sent = client_send(daemon->socket,
				bytes_join(bytes_copy(&header, sizeof(header)),
					   (struct bytes){ body, size }),
				&fd, fd >= 0);

	bytes_release(mark);
	if (!sent || recv(daemon->socket, &header, sizeof(header), MSG_WAITALL) != sizeof(header))
		return HUNG_UP;
	length = header.msg_size - sizeof(header);
	if (header.cmd != command || length > sizeof(reply))
		die("command %u got a reply to %u, of %zu bytes", command, header.cmd, length);
	if (length) {
		MUST(recv(daemon->socket, reply, length, MSG_WAITALL) == (ssize_t)length);
		memcpy(body, reply, length < size ? length : size);
	}
	return header.flags & VFIO_USER_F_ERROR ? (int)header.error_no : 0;
}

int client_access(struct daemon *daemon, uint16_t command, uint32_t region, uint64_t offset,
		  uint32_t size, uint64_t *value)
{
	struct {
		uint64_t offset;
		uint32_t region, size;
		uint64_t value;
	} access = { offset, region, size, *value };
	/* A read's body is as long, so that the value comes back in it. */
	int error = client_call(daemon, command, &access, offsetof(typeof(access), value) + size,
				-1);

	*value = access.value;
	return error;
}

int client_map(struct daemon *daemon, uint64_t addr, uint64_t size, uint32_t flags, int fd)
{
	struct vfio_user_dma_map map = { sizeof(map), flags, 0, addr, size };

	return client_call(daemon, VFIO_USER_DMA_MAP, &map, sizeof(map), fd);
}

int client_unmap(struct daemon *daemon, uint64_t addr, uint64_t size)
{
	struct vfio_user_dma_unmap unmap = { sizeof(unmap), 0, addr, size };

	return client_call(daemon, VFIO_USER_DMA_UNMAP, &unmap, sizeof(unmap), -1);
}

void client_configure(struct daemon *daemon, unsigned int offset, uint16_t value)
{
	MUST(!client_access(daemon, VFIO_USER_REGION_WRITE, VFU_PCI_DEV_CFG_REGION_IDX, offset,
			    sizeof(value), &(uint64_t){ value }));
}

void client_connect(struct daemon *daemon)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct vfio_user_version version = { 0, 1 };
	struct vfio_irq_set irqs = { sizeof(irqs),
				     VFIO_IRQ_SET_DATA_EVENTFD | VFIO_IRQ_SET_ACTION_TRIGGER,
				     VFIO_PCI_MSI_IRQ_INDEX, 0, 1 };

	close(daemon->socket);
	daemon->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	setsockopt(daemon->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ PATIENCE_SECONDS },
		   sizeof(struct timeval));
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", daemon->folder);
	WAIT_UNTIL(!connect(daemon->socket, (struct sockaddr *)&address, sizeof(address)));
	MUST(!client_call(daemon, VFIO_USER_VERSION, &version, sizeof(version), -1));
	MUST(!client_map(daemon, RAM_BASE, RAM_SIZE, READ_AND_WRITE, daemon->ram_fd));
	MUST(!client_call(daemon, VFIO_USER_DEVICE_SET_IRQS, &irqs, sizeof(irqs),
			  daemon->interrupt));
}
