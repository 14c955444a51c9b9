// SPDX-License-Identifier: GPL-2.0
#include "dev.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "selftests/device/lib/keys.h"

#define PAGE_BYTES 4096UL

int dev_call(struct dev dev, unsigned long command, const void *argument)
{
	int result = ioctl(dev.fd, command, argument);

	return result < 0 ? -errno : result;
}

int dev_submit(struct dev dev, const struct kw_dev_request *requests, uint32_t count)
{
	struct kw_dev_submit submit = {
		.queue = dev.queue,
		.requests = (uintptr_t)requests,
		.count = count,
	};

	return dev_call(dev, KW_IOC_SUBMIT, &submit);
}

int dev_collect(struct dev dev, struct kw_dev_result *results, uint32_t room, uint32_t least,
		int timeout_ms)
{
	struct kw_dev_collect collect = {
		.queue = dev.queue,
		.results = (uintptr_t)results,
		.room = room,
		.least = least,
		.timeout_ms = timeout_ms,
	};

	return dev_call(dev, KW_IOC_COLLECT, &collect);
}

int dev_try_load(struct dev dev, enum kw_class cls, struct bytes key, uint64_t *handle)
{
	struct kw_dev_key load = { .bytes = buffer_of(key), .cls = cls };
	int err = dev_call(dev, KW_IOC_LOAD_KEY, &load);

	*handle = load.handle;
	return err;
}

int dev_free_key(struct dev dev, uint64_t handle)
{
	return dev_call(dev, KW_IOC_FREE_KEY, &handle);
}

struct kw_dev_info dev_info(struct dev dev)
{
	struct kw_dev_info info;

	memset(&info, 0xff, sizeof(info));
	MUST(!dev_call(dev, KW_IOC_INFO, &info));
	return info;
}

static struct dev adopt(int fd)
{
	struct kw_dev_info info;

	if (fd < 0)
		die("no descriptor for " KW_DEV_PATH ": %m");
	info = dev_info((struct dev){ .fd = fd });
	return (struct dev){ fd, info.context, info.queue };
}

struct dev dev_open(void)
{
	return adopt(open(KW_DEV_PATH, O_RDWR | O_CLOEXEC));
}

struct dev dev_new_context(struct dev dev)
{
	return adopt(dev_call(dev, KW_IOC_NEW_CONTEXT, NULL));
}

struct dev dev_new_queue(struct dev dev)
{
	return adopt(dev_call(dev, KW_IOC_NEW_QUEUE, NULL));
}

uint64_t dev_load(struct dev dev, const struct request *request)
{
	uint64_t handle;

	MUST(!dev_try_load(dev, class_of(request->opcode), request->key, &handle) && handle);
	return handle;
}

bool dev_is_readable(struct dev dev, int timeout_ms)
{
	struct pollfd watched = { .fd = dev.fd, .events = POLLIN };

	MUST(poll(&watched, 1, timeout_ms) >= 0 && !(watched.revents & ~POLLIN));
	return watched.revents;
}

bool dev_is_empty(struct dev dev)
{
	struct kw_dev_result result;

	return !dev_collect(dev, &result, 1, 1, FOREVER);
}

struct kw_dev_buffer buffer_of(struct bytes bytes)
{
	return (struct kw_dev_buffer){
		.addr = bytes.length ? (uintptr_t)bytes.data : 0,
		.length = bytes.length,
	};
}

struct key longest_key(void)
{
	struct key key = ec_key(KW_KEY_P256);
	size_t zeros = KW_MAX_PUBKEY_BYTES - key_encode(&key).length;

	key.field[KW_EC_PRIVATE] = bytes_join(bytes_zero(zeros), key.field[KW_EC_PRIVATE]);
	return key;
}

static uint8_t *map_pages(size_t length)
{
	uint8_t *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			      0);

	MUST(pages != MAP_FAILED);
	return pages;
}

struct bytes bytes_before_a_hole(size_t length)
{
	size_t rounded = (length + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
	uint8_t *hole = map_pages(rounded + PAGE_BYTES) + rounded;

	MUST(!mprotect(hole, PAGE_BYTES, PROT_NONE));
	return (struct bytes){ hole - length, length };
}

struct bytes read_only_copy(const void *data, size_t length)
{
	uint8_t *copy = memcpy(map_pages(length), data, length);

	MUST(!mprotect(copy, length, PROT_READ));
	return (struct bytes){ copy, length };
}

static uint64_t bad_addresses[BAD_ADDRESSES] = {
	0, 0x8000000000000000, /* not canonical */
	0xffffffff81000000,    /* the kernel's */
	0xffffffffffffffff,    /* wraps around */
};

static void __attribute__((constructor)) find_bad_addresses(void)
{
	bad_addresses[4] = (uintptr_t)bytes_before_a_hole(0).data;
	bad_addresses[5] = (uintptr_t)bytes_before_a_hole(1).data;
}

uint64_t bad_address(unsigned int index)
{
	return bad_addresses[index];
}
