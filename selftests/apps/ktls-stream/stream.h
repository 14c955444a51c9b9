/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded data through a connection, checked at each end that receives it. */
#ifndef KTLS_STREAM_STREAM_H
#define KTLS_STREAM_STREAM_H

#include <stdatomic.h>
#include <stdint.h>

#include "connection.h"

#define MAX_WRITE (1 << 16)

struct plan {
	bool send, receive;  /* as the kernel sees it; with both, the peer echoes */
	uint64_t bytes;	     /* 0 for no limit */
	uint64_t write_size; /* 0 for seeded sizes up to MAX_WRITE */
	uint64_t seed;
};

struct tally {
	uint64_t bytes, records;
};

/* Ends the stream cleanly, from any thread. */
extern atomic_bool stream_stop;

/* Exits at the first error or wrong byte. */
void stream_run(struct connection *connection, const struct plan *plan, struct tally *sent,
		struct tally *received);

#endif
