// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/tls.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#include "stream.h"

/* A prime, so that data that is lost, repeated or out of order does not line up again. */
#define PERIOD 262139

#define JOBS 3

typedef void *(*thread_job)(void *stream);

struct stream {
	struct connection *connection;
	const struct plan *plan;
	uint64_t produced, checked_by_peer, checked_by_kernel;
	uint64_t records[2]; /* that the peer has read, and written */
	unsigned short sizes[3];
};

union record_type_message {
	struct cmsghdr header;
	char space[CMSG_SPACE(1)];
};

atomic_bool stream_stop;

static unsigned char pattern[PERIOD + MAX_WRITE];

static void make_pattern(struct stream *stream)
{
	memcpy(stream->sizes, &stream->plan->seed, sizeof(stream->sizes));
	for (size_t i = 0; i < PERIOD; i++)
		pattern[i] = nrand48(stream->sizes) >> 8;
	memcpy(pattern + PERIOD, pattern, MAX_WRITE);
}

/* Returns the size of the next write, or 0 at the end. */
static size_t produce(struct stream *stream, const unsigned char **data)
{
	const struct plan *plan = stream->plan;
	uint64_t size = plan->write_size;

	if (stream_stop)
		return 0;
	if (!size) {
		/* Small records as often as large ones */
		long limit = MAX_WRITE >> nrand48(stream->sizes) % 12;

		size = 1 + nrand48(stream->sizes) % limit;
	}
	if (plan->bytes && size > plan->bytes - stream->produced)
		size = plan->bytes - stream->produced;
	*data = pattern + stream->produced % PERIOD;
	stream->produced += size;
	return size;
}

static void check(const char *who, uint64_t *position, const unsigned char *data, size_t size)
{
	if (memcmp(data, pattern + *position % PERIOD, size) != 0)
		errx(1, "%s received wrong data in the %zu bytes from %" PRIu64, who, size,
		     *position);
	*position += size;
}

static void send_close_notify(int fd)
{
	unsigned char alert[] = { SSL3_AL_WARNING, SSL_AD_CLOSE_NOTIFY };
	union record_type_message control = { .header = { .cmsg_len = CMSG_LEN(1),
							  .cmsg_level = SOL_TLS,
							  .cmsg_type = TLS_SET_RECORD_TYPE } };
	struct iovec iov = { alert, sizeof(alert) };
	struct msghdr message = { .msg_iov = &iov,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	*CMSG_DATA(&control.header) = SSL3_RT_ALERT;
	if (sendmsg(fd, &message, 0) != sizeof(alert))
		err(1, "kTLS could not send close_notify");
}

static void *kernel_send(void *argument)
{
	struct stream *stream = argument;
	const unsigned char *data;
	size_t size;

	while ((size = produce(stream, &data))) {
		for (ssize_t done; size; data += done, size -= done) {
			done = send(stream->connection->kernel, data, size, 0);
			if (done <= 0)
				err(1, "kTLS could not send");
		}
	}
	send_close_notify(stream->connection->kernel);
	return NULL;
}

static void *kernel_receive(void *argument)
{
	struct stream *stream = argument;
	unsigned char data[MAX_WRITE];

	for (;;) {
		union record_type_message control = {};
		struct iovec iov = { data, sizeof(data) };
		struct msghdr message = { .msg_iov = &iov,
					  .msg_iovlen = 1,
					  .msg_control = &control,
					  .msg_controllen = sizeof(control) };
		ssize_t size = recvmsg(stream->connection->kernel, &message, 0);

		if (size < 0)
			err(1, "kTLS could not receive");
		if (!size)
			errx(1, "kTLS saw the connection end without close_notify");
		if (*CMSG_DATA(&control.header) == SSL3_RT_ALERT)
			return NULL;
		check("kTLS", &stream->checked_by_kernel, data, size);
	}
}

static void peer_write(SSL *peer, const unsigned char *data, size_t size)
{
	require_ssl(SSL_write_ex(peer, data, size, &size), "send");
}

static void *peer_run(void *argument)
{
	struct stream *stream = argument;
	SSL *peer = stream->connection->peer;
	unsigned char buffer[MAX_WRITE];
	const unsigned char *data;
	size_t size;

	if (stream->plan->send) {
		while (SSL_read_ex(peer, buffer, sizeof(buffer), &size)) {
			check("OpenSSL", &stream->checked_by_peer, buffer, size);
			if (stream->plan->receive)
				peer_write(peer, buffer, size);
		}
		require_ssl(SSL_get_error(peer, 0) == SSL_ERROR_ZERO_RETURN, "receive");
	} else {
		while ((size = produce(stream, &data)))
			peer_write(peer, data, size);
	}
	if (stream->plan->receive)
		require_ssl(SSL_shutdown(peer) >= 0, "send close_notify");
	return NULL;
}

static void count_record(int written, int version, int type, const void *data, size_t size,
			 SSL *ssl, void *argument)
{
	struct stream *stream = argument;

	if (type == SSL3_RT_HEADER)
		stream->records[written]++;
}

static void require_all(const char *who, uint64_t checked, uint64_t produced)
{
	if (checked != produced)
		errx(1, "%s received %" PRIu64 " bytes of %" PRIu64, who, checked, produced);
}

void stream_run(struct connection *connection, const struct plan *plan, struct tally *sent,
		struct tally *received)
{
	struct stream stream = { .connection = connection, .plan = plan };
	const thread_job jobs[JOBS] = { peer_run, plan->send ? kernel_send : NULL,
					plan->receive ? kernel_receive : NULL };
	pthread_t threads[JOBS];

	make_pattern(&stream);
	SSL_set_msg_callback(connection->peer, count_record);
	SSL_set_msg_callback_arg(connection->peer, &stream);

	for (size_t i = 0; i < JOBS; i++) {
		if (jobs[i] && pthread_create(&threads[i], NULL, jobs[i], &stream))
			errx(1, "cannot start a thread");
	}
	for (size_t i = 0; i < JOBS; i++) {
		if (jobs[i])
			pthread_join(threads[i], NULL);
	}
	SSL_set_msg_callback(connection->peer, NULL);

	if (plan->send)
		require_all("OpenSSL", stream.checked_by_peer, stream.produced);
	if (plan->receive)
		require_all("kTLS", stream.checked_by_kernel, stream.produced);
	*sent = (struct tally){ stream.checked_by_peer, stream.records[0] };
	*received = (struct tally){ stream.checked_by_kernel, stream.records[1] };
}
