// SPDX-License-Identifier: BSD-2-Clause
/*
 * Cipher requests through the kernel's own socket types. libkcapi would do this, but it hides its
 * descriptors and leaves them open across exec, key and all.
 */
#include <errno.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "afalg.h"

int kw_afalg_bulk_open(struct kw_bulk *bulk)
{
	char driver[KW_DRIVER_NAME_BYTES];
	int fd;

	(void)snprintf(driver, sizeof(driver), "%s-aes-keyway", bulk->info->name);
	fd = kw_afalg_bind(bulk->info->authenticated ? "aead" : "skcipher", driver, driver);
	if (fd < 0)
		return fd;
	if (setsockopt(fd, SOL_ALG, ALG_SET_KEY, bulk->key, bulk->secret.length) ||
	    (bulk->tag_length &&
	     setsockopt(fd, SOL_ALG, ALG_SET_AEAD_AUTHSIZE, NULL, bulk->tag_length))) {
		int err = -errno;

		close(fd);
		return err;
	}
	bulk->transform = kw_mark_socket(fd);
	return 0;
}

static void free_channel(struct kw_channel *channel)
{
	if (channel)
		kw_close_marked_socket(channel->mark);
	free(channel);
}

void kw_afalg_bulk_close(struct kw_bulk *bulk)
{
	free_channel(bulk->spare);
	kw_close_marked_socket(bulk->transform);
}

/*
 * A request beyond the send buffer would wait for ever, and the kernel would split one that
 * comes within a page of the receive buffer.
 */
static size_t request_limit(int fd)
{
	int send_size = 0, receive_size = 0, page = getpagesize();
	socklen_t length = sizeof(int);

	getsockopt(fd, SOL_SOCKET, SO_SNDBUF, &send_size, &length);
	getsockopt(fd, SOL_SOCKET, SO_RCVBUF, &receive_size, &length);
	return (size_t)MAX(MIN(send_size, receive_size) / page - 1, 0) * page;
}

static int new_channel(struct kw_bulk *bulk, struct kw_channel **result)
{
	int transform = kw_marked_socket(bulk->transform), fd;
	struct kw_channel *channel;
	size_t limit;

	if (transform < 0)
		return transform;
	fd = accept4(transform, NULL, NULL, SOCK_CLOEXEC);
	if (fd < 0)
		return -errno;
	limit = request_limit(fd);
	channel = limit ? malloc(sizeof(*channel)) : NULL;
	if (!channel) {
		close(fd);
		return limit ? -ENOMEM : -ENOBUFS;
	}
	*channel = (struct kw_channel){
		.mark = kw_mark_socket(fd),
		.fd = fd,
		.generation = kw_generation(bulk->secret.keyway),
		.limit = limit,
	};
	*result = channel;
	return 0;
}

int kw_channel_take(struct kw_bulk *bulk, struct kw_channel **result)
{
	struct kw_channel *spare = atomic_exchange(&bulk->spare, NULL);

	/* One that was inherited is still the parent's socket. */
	if (spare && spare->generation == kw_generation(bulk->secret.keyway) &&
	    kw_marked_socket(spare->mark) >= 0) {
		*result = spare;
		return 0;
	}
	free_channel(spare);
	return new_channel(bulk, result);
}

void kw_channel_give_back(struct kw_bulk *bulk, struct kw_channel *channel, int err)
{
	free_channel(err ? channel : atomic_exchange(&bulk->spare, channel));
}

static int expect_length(ssize_t result, size_t expected)
{
	if (result < 0)
		return -errno;
	return (size_t)result == expected ? 0 : -EIO;
}

static int send_request(const struct kw_bulk *bulk, int fd, bool encrypt, const void *iv,
			struct iovec in[2])
{
	uint32_t operation = encrypt ? ALG_OP_ENCRYPT : ALG_OP_DECRYPT, aad_length = in[0].iov_len;
	/* As struct af_alg_iv. */
	struct {
		uint32_t length;
		uint8_t bytes[KEYWAY_IV_SIZE];
	} sized_iv = { .length = bulk->info->iv_bytes };
	union {
		struct cmsghdr header;
		char bytes[2 * CMSG_SPACE(sizeof(uint32_t)) + CMSG_SPACE(sizeof(sized_iv))];
	} control = { .bytes = {} };
	struct msghdr message = { .msg_iov = in, .msg_iovlen = 2, .msg_control = &control };

	kw_add_control(&message, ALG_SET_OP, &operation, sizeof(operation));
	if (sized_iv.length) {
		memcpy(sized_iv.bytes, iv, sized_iv.length);
		kw_add_control(&message, ALG_SET_IV, &sized_iv, sizeof(sized_iv));
	}
	if (bulk->tag_length)
		kw_add_control(&message, ALG_SET_AEAD_ASSOCLEN, &aad_length, sizeof(aad_length));
	return expect_length(sendmsg(fd, &message, 0), in[0].iov_len + in[1].iov_len);
}

int kw_channel_run(const struct kw_bulk *bulk, struct kw_channel *channel, bool encrypt,
		   const void *iv, struct iovec in[2], struct iovec out[2])
{
	size_t expected = out[0].iov_len + out[1].iov_len;
	int err = send_request(bulk, channel->fd, encrypt, iv, in);
	char unused;
	/* An empty read runs nothing, and would pass any tag on an empty message. */
	struct iovec nonempty[2] = { { &unused, 1 } };
	struct msghdr message = { .msg_iov = expected ? out : nonempty, .msg_iovlen = 2 };

	return err ? err : expect_length(recvmsg(channel->fd, &message, 0), expected);
}
