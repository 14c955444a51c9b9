// SPDX-License-Identifier: BSD-2-Clause
/*
 * Makes a thousand ECDSA signatures and checks each, from one thread, with 32 requests in flight.
 * It waits in poll(), as a server would in its event loop.
 *
 *	cc batch.c $(pkg-config --cflags --libs libkeyway) -o batch && ./batch
 */
#include <errno.h>
#include <keyway.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#define DEPTH 32
#define TOTAL 1000

/* All of this must stay where it is while its request is in flight. */
struct job {
	struct keyway_request request;
	unsigned char digest[32], signature[64];
};

static struct job jobs[DEPTH];
static int started, verified;

static struct keyway_request *start_signing(struct job *job, struct keyway_key *key)
{
	/* A real program would hash a message. */
	memcpy(job->digest, &started, sizeof(started));
	started++;
	job->request = (struct keyway_request){
		.operation = KEYWAY_SIGN,
		.key = key,
		.in = job->digest,
		.length = sizeof(job->digest),
		.out = job->signature,
		.room = sizeof(job->signature),
		.user = job,
	};
	return &job->request;
}

/* Returns what the job is to do next, or NULL. */
static struct keyway_request *advance(struct keyway_request *request)
{
	struct job *job = request->user;

	if (request->operation == KEYWAY_SIGN) {
		request->operation = KEYWAY_VERIFY;
		request->extra = (struct keyway_field){ job->signature, (size_t)request->result };
		return request;
	}
	verified++;
	return started < TOTAL ? start_signing(job, request->key) : NULL;
}

/* A short count means that the next was refused, and submitting that one gives the reason. */
static int submit_all(struct keyway_queue *queue, struct keyway_request **requests, size_t count)
{
	while (count) {
		ssize_t accepted = keyway_submit(queue, requests, count);

		if (accepted < 0)
			return (int)accepted;
		requests += accepted;
		count -= accepted;
	}
	return 0;
}

static int wait_and_advance(struct keyway_queue *queue)
{
	struct pollfd readable = { .fd = keyway_queue_fd(queue), .events = POLLIN };
	struct keyway_request *done[DEPTH], *next[DEPTH];
	size_t next_count = 0;
	ssize_t count;

	if (poll(&readable, 1, -1) < 0 && errno != EINTR)
		return -errno;
	count = keyway_collect(queue, done, DEPTH, 0, 0);
	if (count < 0)
		return (int)count;
	for (ssize_t i = 0; i < count; i++) {
		if (done[i]->result < 0)
			return (int)done[i]->result;
		next[next_count] = advance(done[i]);
		if (next[next_count])
			next_count++;
	}
	return submit_all(queue, next, next_count);
}

static int sign_and_verify(struct keyway_queue *queue, struct keyway_key *key)
{
	struct keyway_request *first[DEPTH];
	int err;

	for (int i = 0; i < DEPTH; i++)
		first[i] = start_signing(&jobs[i], key);
	err = submit_all(queue, first, DEPTH);
	while (!err && verified < TOTAL)
		err = wait_and_advance(queue);
	return err;
}

int main(void)
{
	struct keyway_queue *queue = NULL;
	struct keyway_key *key = NULL;
	struct keyway *keyway;
	int err = keyway_open_dev(&keyway);

	if (!err)
		err = keyway_key_generate(keyway, KEYWAY_KEY_P256, NULL, 0, &key);
	if (!err)
		err = keyway_queue_open(keyway, &queue);
	if (!err)
		err = sign_and_verify(queue, key);
	if (err)
		(void)fprintf(stderr, "batch: %s\n", keyway_strerror(err));
	else
		printf("%d signatures made and verified\n", verified);

	keyway_queue_close(queue);
	keyway_key_close(key);
	keyway_close(keyway);
	return err ? 1 : 0;
}
