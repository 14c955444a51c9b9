/* SPDX-License-Identifier: GPL-2.0 */
/* The calls of /dev/keyway, with nothing between a test and the ioctl. */
#ifndef KEYWAY_SELFTESTS_DEV_H
#define KEYWAY_SELFTESTS_DEV_H

#include "selftests/device/lib/request.h"
#include "uapi/keyway_dev.h"

#define FOREVER (-1)

struct dev {
	int fd;
	uint64_t context, queue;
};

/* These return what the ioctl does, or a negative errno. */
int dev_call(struct dev dev, unsigned long command, const void *argument);
int dev_submit(struct dev dev, const struct kw_dev_request *requests, uint32_t count);
int dev_collect(struct dev dev, struct kw_dev_result *results, uint32_t room, uint32_t least,
		int timeout_ms);
int dev_try_load(struct dev dev, enum kw_class cls, struct bytes key, uint64_t *handle);
int dev_free_key(struct dev dev, uint64_t handle);

/* These end the test if they fail. */
struct dev dev_open(void);
struct dev dev_new_context(struct dev dev);
struct dev dev_new_queue(struct dev dev);
struct kw_dev_info dev_info(struct dev dev);
uint64_t dev_load(struct dev dev, const struct request *request);

bool dev_is_readable(struct dev dev, int timeout_ms);

/* Whether the queue has no request, finished or not. */
bool dev_is_empty(struct dev dev);

struct kw_dev_buffer buffer_of(struct bytes bytes);

/* A key of the most bytes that are allowed, nearly all of them leading zeros. */
struct key longest_key(void);

/* Writable memory that ends where an unmapped page begins. */
struct bytes bytes_before_a_hole(size_t length);
struct bytes read_only_copy(const void *data, size_t length);

/* Addresses at which no call can read or write two bytes. */
#define BAD_ADDRESSES 6
uint64_t bad_address(unsigned int index);

#endif /* KEYWAY_SELFTESTS_DEV_H */
