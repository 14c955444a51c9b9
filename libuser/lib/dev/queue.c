// SPDX-License-Identifier: BSD-2-Clause
/* Requests that do not wait. The driver holds all of a queue's state, so threads can share one. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "dev.h"

/* In one call to the driver. They are on the stack, of which an OpenSSL job has only 32 KiB. */
#define BATCH ((size_t)64)

/* What a request's reserved words hold, since its handle may be closed before it is collected. */
enum {
	NOTE_CHAINS,
	NOTE_BYTES_TO_WIPE,
};

struct keyway_queue {
	struct keyway *keyway;
	const struct kw_link *link;
	struct kw_descriptor descriptor;
};

int keyway_queue_open(struct keyway *keyway, struct keyway_queue **result)
{
	struct keyway_queue *queue = malloc(sizeof(*queue));
	int err;

	*result = NULL;
	if (!queue)
		return -ENOMEM;
	queue->keyway = keyway;
	err = kw_link_get_checked(keyway, false, &queue->link);
	if (!err)
		err = kw_descriptor_adopt(&queue->descriptor,
					  kw_descriptor_call(&queue->link->descriptor,
							     KW_IOC_NEW_QUEUE, NULL));
	if (err) {
		free(queue);
		return err;
	}
	*result = queue;
	return 0;
}

void keyway_queue_close(struct keyway_queue *queue)
{
	if (!queue)
		return;
	kw_descriptor_close(&queue->descriptor);
	free(queue);
}

int keyway_queue_fd(const struct keyway_queue *queue)
{
	return queue->descriptor.fd;
}

static bool is_inherited(const struct keyway_queue *queue)
{
	return queue->link->generation != *queue->keyway->generation;
}

/* Returns a count, or an error. */
static int call(const struct keyway_queue *queue, uint32_t command, void *argument)
{
	int result = kw_descriptor_call(&queue->descriptor, command, argument);

	return result >= 0 || kw_descriptor_is_ours(&queue->descriptor) ? result : -EBADF;
}

static int prepare(const struct keyway_queue *queue, struct keyway_request *request,
		   struct kw_dev_request *out)
{
	ssize_t room = kw_check_request(request);
	const struct kw_secret *secret;

	if (room < 0)
		return (int)room;
	secret = kw_secret_of(request);
	if (secret->keyway != queue->keyway)
		return -EINVAL;
	if (!secret->over_dev)
		return -EOPNOTSUPP;
	kw_dev_translate(out, request, room);
	kw_dev_name_key(out, secret);
	request->reserved[NOTE_CHAINS] = request->cipher && kw_chains(&request->cipher->bulk);
	request->reserved[NOTE_BYTES_TO_WIPE] = request->aead ? room : 0;
	return 0;
}

/* Returns how many were started, which is 0 if the first one's key had to be loaded again. */
static int submit_batch(const struct keyway_queue *queue, struct keyway_request *const *requests,
			size_t count)
{
	struct kw_dev_request batch[BATCH];
	struct kw_dev_submit submit = {
		.queue = queue->descriptor.ticket.queue,
		.requests = (uintptr_t)batch,
	};
	int result = 0;

	/* The keys have moved to another context. */
	if (queue->link != queue->keyway->link)
		return -EBADF;
	for (; submit.count < count; submit.count++) {
		result = prepare(queue, requests[submit.count], &batch[submit.count]);
		if (result)
			break;
	}
	if (!submit.count)
		return result;

	result = call(queue, KW_IOC_SUBMIT, &submit);
	if (result == -ENOENT && batch[0].handle)
		return kw_dev_load(kw_secret_of(requests[0]), batch[0].handle);
	return result;
}

ssize_t keyway_submit(struct keyway_queue *queue, struct keyway_request *const *requests,
		      size_t count)
{
	size_t started = 0;
	int attempts = 0;

	if (is_inherited(queue))
		return -EBADFD;
	while (started < count) {
		int result = submit_batch(queue, requests + started, MIN(count - started, BATCH));

		attempts = result ? 0 : attempts + 1;
		if (attempts == KW_MAX_ATTEMPTS)
			result = -EBADF;
		if (result < 0)
			return started ? (ssize_t)started : result;
		started += result;
	}
	return (ssize_t)started;
}

static struct keyway_request *finish(const struct kw_dev_result *result)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct keyway_request *request = (void *)(uintptr_t)result->user_data;

	request->result = result->error ? result->error : (ssize_t)result->length;
	request->latency_us = result->latency_us;
	if (!result->error && request->reserved[NOTE_CHAINS])
		memcpy(request->iv, result->next_iv, KEYWAY_IV_SIZE);
	if (result->error == -EBADMSG && request->reserved[NOTE_BYTES_TO_WIPE])
		explicit_bzero(request->out, request->reserved[NOTE_BYTES_TO_WIPE]);
	return request;
}

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

ssize_t keyway_collect(struct keyway_queue *queue, struct keyway_request **done, size_t room,
		       size_t least, int timeout_ms)
{
	int64_t deadline = least && timeout_ms > 0 ? now_us() + (int64_t)timeout_ms * 1000 : 0;
	struct kw_dev_result results[BATCH];
	struct kw_dev_collect collect = {
		.queue = queue->descriptor.ticket.queue,
		.results = (uintptr_t)results,
		.timeout_ms = timeout_ms,
	};
	size_t taken = 0;

	if (is_inherited(queue))
		return -EBADFD;
	while (taken < room) {
		int count;

		collect.room = MIN(room - taken, BATCH);
		collect.least = taken < least ? MIN(least - taken, collect.room) : 0;
		count = call(queue, KW_IOC_COLLECT, &collect);
		if (count < 0 && count != -EINTR)
			return taken ? (ssize_t)taken : count;
		for (int i = 0; i < count; i++)
			done[taken++] = finish(&results[i]);

		/* Fewer than were wanted may mean only that a signal came. */
		if (!count || (count < (int)collect.room && taken >= least))
			break;
		if (deadline)
			collect.timeout_ms = (int)MAX(0, (deadline - now_us() + 999) / 1000);
	}
	return (ssize_t)taken;
}
