/* SPDX-License-Identifier: BSD-2-Clause */
/* The one place that decides between the card, the default provider and failure. */
#ifndef KEYWAY_PROVIDER_OFFLOAD_H
#define KEYWAY_PROVIDER_OFFLOAD_H

#include "key.h"

enum outcome {
	OUTCOME_FAILED,	  /* with the reason on OpenSSL's error queue */
	OUTCOME_DONE,	  /* by a card */
	OUTCOME_SOFTWARE, /* counted, and now for the caller to hand over */
};

/* Sets the request's key. */
enum outcome offload(struct key *key, enum key_part part, struct keyway_request *request);

/* For work that no card can do. The message is "the card lacks" and then what. */
enum outcome offload_lacking(struct key *key, enum key_part part, const char *what);

/* For when there is no memory to hold a secret. */
enum outcome offload_no_memory(struct key *key, enum key_part part);

#endif /* KEYWAY_PROVIDER_OFFLOAD_H */
