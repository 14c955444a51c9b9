/* SPDX-License-Identifier: BSD-2-Clause */
/* The AF_ALG transport. Requests have been through kw_check_request(). */
#ifndef LIBKEYWAY_AFALG_H
#define LIBKEYWAY_AFALG_H

#include <sys/socket.h>

#include "libuser/lib/core/check.h"

#define KW_DRIVER_NAME_BYTES 64

/* KW_CAP_* of the cards in service. */
uint32_t kw_afalg_capabilities(void);

/*
 * Returns a bound socket, or an error that says what is in the way. name is driver itself,
 * or a template around it.
 */
int kw_afalg_bind(const char *type, const char *name, const char *driver);

/* The message's control buffer has room for it. */
void kw_add_control(struct msghdr *message, int type, const void *data, size_t length);

/* A mark names a socket in one word, which is not 0, and tells it from whatever reuses its number. */
uint64_t kw_mark_socket(int fd);
/* Returns the descriptor, or -EBADF if the mark is 0 or the program has closed it. */
int kw_marked_socket(uint64_t mark);
void kw_close_marked_socket(uint64_t mark);

int kw_afalg_bulk_open(struct kw_bulk *bulk);
void kw_afalg_bulk_close(struct kw_bulk *bulk);
ssize_t kw_afalg_bulk_run(const struct keyway_request *request, size_t result_length);

/* An accepted socket, which one thread of one process has to itself until it gives it back. */
struct kw_channel {
	int fd;
	uint64_t mark;
	unsigned long generation;
	size_t limit; /* of one request's input, and of its output */
};

int kw_channel_take(struct kw_bulk *bulk, struct kw_channel **result);
/* After an error the socket may hold part of a request, so it is not kept. */
void kw_channel_give_back(struct kw_bulk *bulk, struct kw_channel *channel, int err);

/* Input and output each have two parts: associated data, then text. Both must fit the limit. */
int kw_channel_run(const struct kw_bulk *bulk, struct kw_channel *channel, bool encrypt,
		   const void *iv, struct iovec in[2], struct iovec out[2]);

/* Gives the cards' KW_CAP_*, if this process can bind the algorithm for the operation. */
int kw_afalg_support(const struct kw_key_info *info, enum keyway_operation operation,
		     uint32_t *capabilities);
int kw_afalg_key_open(struct keyway_key *key, enum kw_intent intent);
void kw_afalg_key_close(struct keyway_key *key);
ssize_t kw_afalg_key_run(const struct keyway_request *request);

/* Writes a key for ALG_SET_KEY, of at most KW_ALG_MAX_KEY bytes, and returns its length. */
size_t kw_encode_rsa(const struct kw_shape *key, uint8_t *out);
size_t kw_encode_agreement(const struct kw_shape *key, uint8_t *out);

#endif /* LIBKEYWAY_AFALG_H */
