/* SPDX-License-Identifier: BSD-2-Clause */
/* With offload = auto: whether a request is worth sending to a card. */
#ifndef KEYWAY_PROVIDER_POLICY_H
#define KEYWAY_PROVIDER_POLICY_H

#include "key.h"

/* What the policy remembers of one request while the card has it. */
struct ticket {
	struct record *record;
	int64_t start;
	int64_t cost; /* on this CPU */
	int ahead;    /* this process's requests that were already in flight */
};

/* Fills in the ticket, or else gives the reason for using the CPU. */
bool policy_admits(const struct key_shape *shape, enum keyway_operation operation,
		   struct ticket *ticket, enum keyway_fallback *reason);

void policy_note_answer(const struct ticket *ticket, uint32_t latency_us);

#endif /* KEYWAY_PROVIDER_POLICY_H */
