/* SPDX-License-Identifier: BSD-2-Clause */
/* The server under load. */
#ifndef SOAK_TARGET_H
#define SOAK_TARGET_H

#include <netdb.h>
#include <stdbool.h>

struct target {
	char *host;
	const char *port;
	struct addrinfo *addresses;
	/* A server may listen on only one of its host's addresses. This is the first to answer. */
	const struct addrinfo *answered;
};

/* Takes HOST:PORT or [ADDRESS]:PORT. Dies if it is neither, or the host is unknown. */
struct target target_resolve(const char *text);
void target_free(struct target *target);

bool is_ip_address(const char *name);

#endif
