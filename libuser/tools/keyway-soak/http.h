/* SPDX-License-Identifier: BSD-2-Clause */
/* Just enough HTTP for one GET. It is version 1.0, so that no answer comes in chunks. */
#ifndef SOAK_HTTP_H
#define SOAK_HTTP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum http_progress {
	HTTP_MORE,
	HTTP_COMPLETE,
	HTTP_MALFORMED,
};

/* Starts as zeroes. */
struct http_response {
	char line[64]; /* the start of the header line that is arriving */
	size_t line_length;
	int status;
	bool in_body, has_length;
	uint64_t remaining;
};

/* The caller frees the text. */
char *http_request(const char *path, const char *host, const char *port, bool keep_alive);

enum http_progress http_feed(struct http_response *response, const char *bytes, size_t length);

/* Whether the response is whole if the server now closes in good order. */
bool http_may_end(const struct http_response *response);

#endif
