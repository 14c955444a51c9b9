/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef LIBKEYWAY_KEY_H
#define LIBKEYWAY_KEY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

#include "context.h"

#define KW_FIELD_COUNT (KEYWAY_RSA_QINV + 1)

/* AF_ALG has an algorithm, and so a socket, for each way of using a key. */
enum kw_use {
	KW_USE_AGREEMENT,
	KW_USE_ECDSA,
	KW_USE_RSA_RAW,
	KW_USE_RSA_ENCRYPTION,
	KW_USE_RSA_SIGNATURE, /* plus an enum keyway_hash */
	KW_USE_COUNT = KW_USE_RSA_SIGNATURE + KEYWAY_HASH_SHA512 + 1,
};

/* Constant once it is open, except that a socket goes from -1 to bound when first needed. */
struct keyway_key {
	enum keyway_key_type type;
	size_t size;
	bool has_private;
	atomic_int sockets[KW_USE_COUNT];
	struct keyway_field fields[KW_FIELD_COUNT]; /* integers have no leading zeros */
	size_t storage_size;
	uint8_t storage[];
};

static inline bool kw_is_nist_curve(const struct keyway_key *key)
{
	return key->type == KEYWAY_KEY_P256 || key->type == KEYWAY_KEY_P384;
}

struct keyway_field kw_strip_zeros(struct keyway_field integer);

/* Returns the key's socket for this use, binding it if need be, or an error. */
int kw_key_socket(struct keyway_key *key, enum kw_use use);

/* Runs a KW_ALG_OP_* on the two parts of in. Returns the result's length. */
ssize_t kw_key_run(struct keyway_key *key, enum kw_use use, uint32_t op, struct iovec in[2],
		   void *out, size_t room);

/* Writes a key for ALG_SET_KEY, of at most KW_ALG_MAX_KEY bytes, and returns its length. */
size_t kw_encode_rsa(const struct keyway_key *key, uint8_t *out);
size_t kw_encode_agreement(const struct keyway_key *key, uint8_t *out);

#endif /* LIBKEYWAY_KEY_H */
