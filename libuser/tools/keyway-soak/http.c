// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "http.h"
#include "libuser/tools/shared/cli.h"

#define LENGTH_FIELD "Content-Length:"
#define NO_CONTENT   204

char *http_request(const char *path, const char *host, const char *port, bool keep_alive)
{
	bool ipv6 = strchr(host, ':');
	char *text;

	if (asprintf(&text,
		     "GET %s HTTP/1.0\r\nHost: %s%s%s:%s\r\nUser-Agent: keyway-soak\r\n"
		     "Connection: %s\r\n\r\n",
		     path, ipv6 ? "[" : "", host, ipv6 ? "]" : "", port,
		     keep_alive ? "keep-alive" : "close") < 0)
		text = NULL;
	return allocated(text);
}

static bool take_status(struct http_response *response, const char *line)
{
	const char *space = strchr(line, ' ');

	if (strncmp(line, "HTTP/1.", 7) != 0 || !space || strspn(space + 1, "0123456789") != 3)
		return false;
	response->status = strtol(space + 1, NULL, 10);
	response->has_length = response->status == NO_CONTENT;
	return response->status >= 100;
}

static bool take_length(struct http_response *response, const char *value)
{
	value += strspn(value, " \t");
	response->has_length = true;
	response->remaining = strtoull(value, NULL, 10);
	return isdigit((unsigned char)*value);
}

static bool take_line(struct http_response *response, const char *line)
{
	if (!response->status)
		return take_status(response, line);
	if (!strncasecmp(line, LENGTH_FIELD, strlen(LENGTH_FIELD)))
		return take_length(response, line + strlen(LENGTH_FIELD));
	response->in_body = !*line;
	return true;
}

enum http_progress http_feed(struct http_response *response, const char *bytes, size_t length)
{
	for (; length && !response->in_body; bytes++, length--) {
		if (*bytes == '\n') {
			response->line[response->line_length] = '\0';
			response->line_length = 0;
			if (!take_line(response, response->line))
				return HTTP_MALFORMED;
		} else if (*bytes != '\r' && response->line_length < sizeof(response->line) - 1) {
			response->line[response->line_length++] = *bytes;
		}
	}
	if (!response->in_body || !response->has_length)
		return HTTP_MORE;
	if (length >= response->remaining)
		return HTTP_COMPLETE;
	response->remaining -= length;
	return HTTP_MORE;
}

bool http_may_end(const struct http_response *response)
{
	return response->in_body && !response->has_length;
}
