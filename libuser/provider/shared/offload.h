/* SPDX-License-Identifier: BSD-2-Clause */
/* The one place that decides between the card, the default provider and failure. */
#ifndef KEYWAY_PROVIDER_OFFLOAD_H
#define KEYWAY_PROVIDER_OFFLOAD_H

#include "key.h"

/* Sets the request's key. */
enum outcome offload(struct key *key, enum key_part part, struct keyway_request *request);

/* values has 2 * KEY_MAX_BYTES, and receives the private value and then the public one. */
enum outcome offload_generate(struct key *key, uint8_t *values);

/* Cuts the secret to fit the room. */
enum outcome offload_agree(struct key *key, struct key *peer, uint8_t *out, size_t *length,
			   size_t room);

/* For work that no card can do. The message is "the card lacks" and then what. */
enum outcome offload_lacking(struct key *key, enum key_part part, const char *what);

/* For when there is no memory to hold a secret. */
enum outcome offload_no_memory(struct key *key, enum key_part part);

#endif /* KEYWAY_PROVIDER_OFFLOAD_H */
