/* SPDX-License-Identifier: BSD-2-Clause */
/* One connection, from connect() to close(). Nothing here blocks. */
#ifndef SOAK_CONNECTION_H
#define SOAK_CONNECTION_H

#include <openssl/ssl.h>
#include <sys/queue.h>

#include "http.h"
#include "options.h"
#include "results.h"
#include "target.h"

/* What every connection does */
struct script {
	struct target *target;
	SSL_CTX *context;
	const char *sni, *request; /* either may be NULL */
	enum abandon abandon;
	bool hold;
};

enum stage {
	STAGE_CONNECT,
	STAGE_HANDSHAKE,
	STAGE_FIRST_REPLY, /* only to abandon the handshake there */
	STAGE_REQUEST,
	STAGE_RESPONSE,
	STAGE_HOLD,
	STAGE_SHUTDOWN,
	STAGE_FAREWELL,
};

struct connection {
	TAILQ_ENTRY(connection) link;
	const struct script *script;
	const struct addrinfo *address;
	int epoll, fd;
	uint32_t awaited;
	SSL *ssl;
	enum stage stage;
	struct http_response response;
	double started, latency;
	struct negotiated negotiated;
	struct failure failure;
	bool ended, failed;
};

/* Its events on @epoll carry the connection. It may have ended already. */
struct connection *connection_open(const struct script *script, int epoll);
/* Goes as far as it can without waiting. */
void connection_advance(struct connection *connection);
void connection_time_out(struct connection *connection);
void connection_free(struct connection *connection);

#endif
