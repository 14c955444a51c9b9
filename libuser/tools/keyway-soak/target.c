// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "libuser/tools/shared/cli.h"
#include "target.h"

static struct target split(const char *text)
{
	const char *colon = strrchr(text, ':'), *host = text;
	size_t length;

	if (!colon || strchr(text, '/') || strchr(colon, ']'))
		die(EXIT_USAGE, "name the server as HOST:PORT, not '%s'", text);
	length = colon - text;
	if (length >= 2 && text[0] == '[' && colon[-1] == ']') {
		host++;
		length -= 2;
	} else if (memchr(text, ':', length)) {
		die(EXIT_USAGE, "write an IPv6 address as [ADDRESS]:PORT, not '%s'", text);
	}
	if (!length)
		die(EXIT_USAGE, "'%s' names no host", text);
	parse_whole("the port", colon + 1, 1, UINT16_MAX);
	return (struct target){ .host = allocated(strndup(host, length)), .port = colon + 1 };
}

struct target target_resolve(const char *text)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct target target = split(text);
	int error;

	if (*text == '[')
		hints.ai_flags |= AI_NUMERICHOST;
	error = getaddrinfo(target.host, target.port, &hints, &target.addresses);
	if (error)
		die(EXIT_USAGE, "cannot resolve '%s': %s", target.host, gai_strerror(error));
	return target;
}

void target_free(struct target *target)
{
	freeaddrinfo(target->addresses);
	free(target->host);
}

bool is_ip_address(const char *name)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *found;

	if (getaddrinfo(name, NULL, &hints, &found))
		return false;
	freeaddrinfo(found);
	return true;
}
