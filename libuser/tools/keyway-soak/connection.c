// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "connection.h"
#include "libuser/tools/shared/cli.h"
#include "tls.h"

static const char *const stage_names[] = {
	[STAGE_CONNECT] = "while connecting",	  [STAGE_HANDSHAKE] = "in the handshake",
	[STAGE_FIRST_REPLY] = "in the handshake", [STAGE_REQUEST] = "in the request",
	[STAGE_RESPONSE] = "in the response",	  [STAGE_HOLD] = "while held",
	[STAGE_SHUTDOWN] = "while closing",	  [STAGE_FAREWELL] = "while closing",
};

/* With no @detail, the stage stands for it. */
static void fail(struct connection *c, const char *cause, const char *detail)
{
	snprintf(c->failure.cause, sizeof(c->failure.cause), "%s", cause);
	snprintf(c->failure.detail, sizeof(c->failure.detail), "%s",
		 detail ?: stage_names[c->stage]);
	c->failed = true;
	c->ended = true;
}

static void fail_in_system(struct connection *c, int error)
{
	if (!error)
		fail(c, "closed", NULL);
	else if (error == ECONNREFUSED)
		fail(c, "refused", NULL);
	else if (error == ECONNRESET || error == EPIPE)
		fail(c, "reset", NULL);
	else if (error == ETIMEDOUT)
		fail(c, "timeout", NULL);
	else if (error == ENETUNREACH || error == EHOSTUNREACH || error == EHOSTDOWN)
		fail(c, "unreachable", strerror(error));
	else
		fail(c, "local", strerror(error));
}

static void await(struct connection *c, uint32_t events)
{
	struct epoll_event event = { .events = events, .data.ptr = c };

	if (events != c->awaited &&
	    epoll_ctl(c->epoll, c->awaited ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, c->fd, &event))
		fail_in_system(c, errno);
	c->awaited = events;
}

/* Whether @error, from SSL_get_error(), says only that the server has gone. */
static bool is_hang_up(int error)
{
	return error == SSL_ERROR_ZERO_RETURN || error == SSL_ERROR_SYSCALL ||
	       (error == SSL_ERROR_SSL &&
		ERR_GET_REASON(ERR_peek_error()) == SSL_R_UNEXPECTED_EOF_WHILE_READING);
}

static void wait_or_fail(struct connection *c, int error)
{
	if (error == SSL_ERROR_WANT_READ)
		await(c, EPOLLIN);
	else if (error == SSL_ERROR_WANT_WRITE)
		await(c, EPOLLOUT);
	else if (is_hang_up(error))
		fail_in_system(c, error == SSL_ERROR_SYSCALL ? errno : 0);
	else if (ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_CERTIFICATE_VERIFY_FAILED)
		fail(c, "certificate",
		     X509_verify_cert_error_string(SSL_get_verify_result(c->ssl)));
	else
		fail(c, "tls", tls_reason());
}

/* Returns 0 if the attempt is under way, or else why not. */
static int dial(struct connection *c)
{
	int on = 1;

	if (c->fd >= 0)
		close(c->fd);
	c->awaited = 0;
	c->fd = socket(c->address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (c->fd < 0 || setsockopt(c->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) ||
	    (connect(c->fd, c->address->ai_addr, c->address->ai_addrlen) && errno != EINPROGRESS))
		return errno;
	await(c, EPOLLOUT);
	return 0;
}

static void try_other_addresses(struct connection *c, int error)
{
	while (error && c->address->ai_next && c->address != c->script->target->answered) {
		c->address = c->address->ai_next;
		error = dial(c);
	}
	if (error)
		fail_in_system(c, error);
}

static void finish_connecting(struct connection *c)
{
	socklen_t size = sizeof(int);
	int error;

	if (getsockopt(c->fd, SOL_SOCKET, SO_ERROR, &error, &size))
		error = errno;
	if (error) {
		try_other_addresses(c, error);
		return;
	}
	c->script->target->answered = c->address;
	c->ssl = SSL_new(c->script->context);
	if (!c->ssl || !SSL_set_fd(c->ssl, c->fd) ||
	    (c->script->sni && !SSL_set_tlsext_host_name(c->ssl, c->script->sni))) {
		fail(c, "local", tls_reason());
		return;
	}
	/* Keep OpenSSL from reading, or a quick server would carry it through the handshake. */
	if (c->script->abandon)
		SSL_set0_rbio(c->ssl, allocated(BIO_new(BIO_s_mem())));
	c->stage = STAGE_HANDSHAKE;
}

static void abandon(struct connection *c)
{
	c->latency = now() - c->started;
	c->ended = true;
}

static void finish_work(struct connection *c)
{
	c->latency = now() - c->started;
	c->stage = c->script->hold ? STAGE_HOLD : STAGE_SHUTDOWN;
}

static void shake_hands(struct connection *c)
{
	int error = SSL_get_error(c->ssl, SSL_connect(c->ssl));

	if (error == SSL_ERROR_WANT_READ && c->script->abandon == ABANDON_AT_HELLO) {
		abandon(c);
	} else if (error == SSL_ERROR_WANT_READ && c->script->abandon == ABANDON_AT_REPLY) {
		c->stage = STAGE_FIRST_REPLY;
	} else if (error) {
		wait_or_fail(c, error);
	} else {
		tls_describe(c->ssl, &c->negotiated);
		if (c->script->request)
			c->stage = STAGE_REQUEST;
		else
			finish_work(c);
	}
}

static void await_first_reply(struct connection *c)
{
	unsigned char bytes[64];
	ssize_t length = recv(c->fd, bytes, sizeof(bytes), 0);

	if (length < 0 && errno == EAGAIN) {
		await(c, EPOLLIN);
	} else if (length <= 0) {
		fail_in_system(c, length ? errno : 0);
	} else if (bytes[0] == SSL3_RT_HANDSHAKE) {
		abandon(c);
	} else {
		/* Let OpenSSL name the alert, or whatever else this is. */
		BIO_write(SSL_get_rbio(c->ssl), bytes, length);
		c->stage = STAGE_HANDSHAKE;
	}
}

/* If the server has gone, it may have left an alert that says why: the next stage reads it. */
static void after_writing(struct connection *c, int error, enum stage next)
{
	if (!error || is_hang_up(error))
		c->stage = next;
	else
		wait_or_fail(c, error);
}

static void send_request(struct connection *c)
{
	int result = SSL_write(c->ssl, c->script->request, strlen(c->script->request));

	after_writing(c, SSL_get_error(c->ssl, result), STAGE_RESPONSE);
}

static void shut_down(struct connection *c)
{
	int result = SSL_shutdown(c->ssl);

	after_writing(c, result < 0 ? SSL_get_error(c->ssl, result) : 0, STAGE_FAREWELL);
}

/* Reads take a whole record and then yield, so that no server can keep the loop to itself. */
static void read_response(struct connection *c)
{
	char bytes[SSL3_RT_MAX_PLAIN_LENGTH], detail[32];
	int length = SSL_read(c->ssl, bytes, sizeof(bytes));
	int error = SSL_get_error(c->ssl, length);
	enum http_progress progress = error ? HTTP_MORE : http_feed(&c->response, bytes, length);

	if (progress == HTTP_MALFORMED) {
		fail(c, "http", "malformed response");
	} else if (c->response.status && c->response.status / 100 != 2) {
		snprintf(detail, sizeof(detail), "status %d", c->response.status);
		fail(c, "http", detail);
	} else if (progress == HTTP_COMPLETE ||
		   (error == SSL_ERROR_ZERO_RETURN && http_may_end(&c->response))) {
		finish_work(c);
	} else {
		wait_or_fail(c, error ?: SSL_ERROR_WANT_READ);
	}
}

/*
 * Even a connection that is closing listens to the end: in TLS 1.3 the client's handshake is over
 * before the server has judged it.
 */
static void discard_input(struct connection *c)
{
	char bytes[SSL3_RT_MAX_PLAIN_LENGTH];
	int error = SSL_get_error(c->ssl, SSL_read(c->ssl, bytes, sizeof(bytes)));

	if (c->stage == STAGE_FAREWELL && is_hang_up(error))
		c->ended = true;
	else
		wait_or_fail(c, error ?: SSL_ERROR_WANT_READ);
}

void connection_advance(struct connection *c)
{
	static void (*const steps[])(struct connection *) = {
		[STAGE_CONNECT] = finish_connecting,
		[STAGE_HANDSHAKE] = shake_hands,
		[STAGE_FIRST_REPLY] = await_first_reply,
		[STAGE_REQUEST] = send_request,
		[STAGE_RESPONSE] = read_response,
		[STAGE_HOLD] = discard_input,
		[STAGE_SHUTDOWN] = shut_down,
		[STAGE_FAREWELL] = discard_input,
	};
	enum stage before;

	do {
		before = c->stage;
		ERR_clear_error();
		errno = 0;
		steps[c->stage](c);
	} while (!c->ended && c->stage != before);
}

struct connection *connection_open(const struct script *script, int epoll)
{
	struct connection *c = allocated(malloc(sizeof(*c)));

	*c = (struct connection){
		.script = script,
		.address = script->target->answered ?: script->target->addresses,
		.epoll = epoll,
		.fd = -1,
		.started = now(),
	};
	try_other_addresses(c, dial(c));
	return c;
}

void connection_time_out(struct connection *c)
{
	fail(c, "timeout", NULL);
}

void connection_free(struct connection *c)
{
	if (c->stage == STAGE_HOLD && !c->failed)
		SSL_shutdown(c->ssl);
	SSL_free(c->ssl);
	if (c->fd >= 0)
		close(c->fd);
	free(c);
}
