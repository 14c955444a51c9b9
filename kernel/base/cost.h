/* SPDX-License-Identifier: GPL-2.0 */
/* Estimates of an engine's time, comparable within a class. */
#ifndef KEYWAY_COST_H
#define KEYWAY_COST_H

#include <linux/minmax.h>

#include "request.h"

/* A bulk request's cost is its bytes, and as many again as an engine could do in its set-up time. */
static inline u32 kw_bulk_cost(u32 length)
{
	return 1024 + min_t(u32, length, KW_MAX_BULK_BYTES);
}

/* Up to this cost, a command takes an engine about as long as an interrupt takes a CPU. */
#define KW_QUICK_PUBKEY_COST 128

void kw_pubkey_rate(struct kw_request *req);
bool kw_pubkey_is_search(const struct kw_request *req);

#endif /* KEYWAY_COST_H */
