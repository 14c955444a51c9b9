// SPDX-License-Identifier: BSD-2-Clause
/*
 * Calls the driver with poll() and read() alone, which sandboxes allow. They are made through
 * syscall(), so that a thread is not cancelled in the middle of a request.
 */
#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "dev.h"

static long poll_at_once(struct pollfd *watched)
{
	/* A filter allows the one that the C library uses. */
#ifdef SYS_poll
	return syscall(SYS_poll, watched, 1, 0);
#else
	return syscall(SYS_ppoll, watched, 1, &(struct timespec){}, NULL, 0);
#endif
}

/*
 * An empty read takes nothing from a file that has reused the number, but a few kinds, such as
 * inotify's, would block. poll() cannot tell where RLIMIT_NOFILE is 0.
 */
static bool is_another_kind_of_file(int fd)
{
	struct pollfd watched = { .fd = fd, .events = POLLMSG };

	return TEMP_FAILURE_RETRY(poll_at_once(&watched)) >= 0 && watched.revents != POLLMSG;
}

static int call(const struct kw_descriptor *descriptor, uint32_t command, void *argument)
{
	struct kw_dev_call call = {
		.pass = descriptor->ticket.pass,
		.argument = (uintptr_t)argument,
		.command = command,
	};
	long result = syscall(SYS_read, descriptor->fd, &call, (size_t)0);

	if (result < 0)
		return -errno;
	return result ? (int)result - 1 : -EBADF;
}

int kw_descriptor_call(const struct kw_descriptor *descriptor, uint32_t command, void *argument)
{
	if (!descriptor->unclosed && is_another_kind_of_file(descriptor->fd))
		return -EBADF;
	return call(descriptor, command, argument);
}

static int read_ticket(struct kw_descriptor *descriptor)
{
	long length = syscall(SYS_read, descriptor->fd, &descriptor->ticket,
			      sizeof(descriptor->ticket));

	if (length < 0 && errno == EINVAL)
		return -EPROTONOSUPPORT;
	return length == sizeof(descriptor->ticket) && !is_another_kind_of_file(descriptor->fd) ?
		       0 :
		       -ENXIO;
}

int kw_descriptor_adopt(struct kw_descriptor *descriptor, int fd)
{
	/* Whatever has the number of a closed stdin, stdout or stderr is liable to be used as one. */
	int too_low[STDERR_FILENO + 1], count = 0, err;

	for (;;) {
		*descriptor = (struct kw_descriptor){ .fd = fd };
		err = fd < 0 ? fd : read_ticket(descriptor);
		if (err || fd > STDERR_FILENO || count == KW_ROWS(too_low))
			break;
		too_low[count++] = fd;
		fd = kw_descriptor_call(descriptor, KW_IOC_NEW_QUEUE, NULL);
	}
	if (err && fd >= 0)
		close(fd);
	while (count)
		close(too_low[--count]);
	/* If this fails, each call asks poll() first. */
	if (!err)
		(void)call(descriptor, KW_IOC_WATCH_CLOSE, (void *)&descriptor->unclosed);
	return err;
}

/* Also for a child's copy, of whose closing the driver tells nothing. */
bool kw_descriptor_is_ours(const struct kw_descriptor *descriptor)
{
	return !is_another_kind_of_file(descriptor->fd) &&
	       !call(descriptor, KW_DEV_CALL_NOTHING, NULL);
}

void kw_descriptor_close(const struct kw_descriptor *descriptor)
{
	if (kw_descriptor_is_ours(descriptor))
		close(descriptor->fd);
}
