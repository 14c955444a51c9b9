/* SPDX-License-Identifier: BSD-2-Clause */
/* The AF_ALG transport. */
#ifndef LIBKEYWAY_AFALG_H
#define LIBKEYWAY_AFALG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/uio.h>

#include "context.h"

/*
 * Returns a bound socket, or an error that says what is in the way. name is driver itself,
 * or a template around it.
 */
int kw_afalg_bind(const char *type, const char *name, const char *driver);

/* A keyed skcipher or aead transform. */
struct kw_bulk {
	struct keyway *keyway;
	struct kcapi_handle *transform;
	bool is_aead;
	struct kw_channel *_Atomic spare;
};

/* An accepted socket, which one thread of one process has to itself until it gives it back. */
struct kw_channel {
	struct kcapi_handle *handle;
	unsigned long generation;
	size_t limit; /* of one request's input, and of its output */
};

/* A tag_length of 0 makes an skcipher. */
int kw_bulk_open(struct kw_bulk *bulk, struct keyway *keyway, const char *driver, const void *key,
		 size_t key_length, size_t tag_length);
void kw_bulk_close(struct kw_bulk *bulk);

int kw_channel_take(struct kw_bulk *bulk, struct kw_channel **result);
/* After an error the socket may hold part of a request, so it is not kept. */
void kw_channel_give_back(struct kw_bulk *bulk, struct kw_channel *channel, int err);

/* Input and output each have two parts: associated data, then text. Both must fit the limit. */
int kw_channel_run(const struct kw_bulk *bulk, struct kw_channel *channel, bool encrypt,
		   const void *iv, struct iovec in[2], struct iovec out[2]);

#endif /* LIBKEYWAY_AFALG_H */
