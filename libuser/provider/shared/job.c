// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <openssl/async.h>
#include <pthread.h>

#include "job.h"

/* After ASYNC_block_pause() a pause returns at once. So that this cannot spin, we then sleep. */
#define MAX_IDLE_RESUMES 100
#define SLEEP_MS	 1

/*
 * HAProxy drops a paused job when its client resets the connection, and OpenSSL has no way to free
 * one. So that strangers cannot use up its memory, we stop pausing once this many are lost.
 */
#define MAX_ABANDONED 128

/* Belongs to an ASYNC_WAIT_CTX, whose descriptor is the queue's. */
struct waiter {
	struct keyway_queue *queue;
	bool busy;
};

/* Its address is also our key in a wait context. */
static atomic_int in_flight;
static atomic_uint abandoned;

unsigned int job_count_abandoned(void)
{
	return abandoned;
}

int job_requests_in_flight(void)
{
	return in_flight;
}

static void forget_requests(void)
{
	in_flight = 0;
}

static __attribute__((constructor)) void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_requests);
}

static void finish_request(void)
{
	int count = in_flight;

	/* A child may release what its parent began. */
	while (count && !atomic_compare_exchange_weak(&in_flight, &count, count - 1))
		;
}

static void free_waiter(struct waiter *waiter)
{
	keyway_queue_close(waiter->queue);
	OPENSSL_free(waiter);
}

static void release(ASYNC_WAIT_CTX *wait, const void *key, OSSL_ASYNC_FD fd, void *data)
{
	struct waiter *waiter = data;

	(void)wait;
	(void)key;
	(void)fd;
	if (waiter->busy) {
		abandoned++;
		finish_request();
	}
	free_waiter(waiter);
}

static struct waiter *waiter_of(struct keyway *keyway, ASYNC_WAIT_CTX *wait)
{
	struct waiter *waiter;
	OSSL_ASYNC_FD fd;
	void *data;

	if (ASYNC_WAIT_CTX_get_fd(wait, &in_flight, &fd, &data))
		return data;
	waiter = OPENSSL_zalloc(sizeof(*waiter));
	if (!waiter)
		return NULL;
	if (keyway_queue_open(keyway, &waiter->queue) ||
	    !ASYNC_WAIT_CTX_set_wait_fd(wait, &in_flight, keyway_queue_fd(waiter->queue), waiter,
					release)) {
		free_waiter(waiter);
		return NULL;
	}
	return waiter;
}

static bool pause_until_done(struct waiter *waiter)
{
	struct keyway_request *done;
	ssize_t count = 0;

	for (int resumes = 0; !count; resumes += resumes < MAX_IDLE_RESUMES) {
		int timeout_ms = resumes < MAX_IDLE_RESUMES ? 0 : SLEEP_MS;

		if (!ASYNC_pause_job())
			timeout_ms = -1;
		count = keyway_collect(waiter->queue, &done, 1, 1, timeout_ms);
	}
	return count > 0;
}

/* Fails if the request has yet to be done. */
static bool run_paused(struct keyway *keyway, struct keyway_request *request)
{
	ASYNC_JOB *job = ASYNC_get_current_job();
	ASYNC_WAIT_CTX *wait = job ? ASYNC_get_wait_ctx(job) : NULL;
	struct waiter *waiter = wait ? waiter_of(keyway, wait) : NULL;
	ssize_t started;

	/* Jobs that share a wait context would take each other's wake-ups. */
	if (!waiter || waiter->busy)
		return false;
	started = keyway_submit(waiter->queue, &request, 1);
	if (started != 1 && started != -EBADF && started != -EBADFD)
		return false;

	waiter->busy = true;
	if (started == 1 && pause_until_done(waiter)) {
		waiter->busy = false;
		return true;
	}
	/* The program has closed the descriptor, or forked. This also abandons the request. */
	ASYNC_WAIT_CTX_clear_fd(wait, &in_flight);
	free_waiter(waiter);
	return false;
}

ssize_t job_run(struct keyway *keyway, struct keyway_request *request)
{
	in_flight++;
	/* Blocking needs no descriptor, so it serves a program that has run out of them. */
	if (abandoned >= MAX_ABANDONED || !run_paused(keyway, request))
		keyway_run(request);
	finish_request();
	return request->result;
}
