/* SPDX-License-Identifier: BSD-2-Clause */
/* What is behind the handles, and the checks that both transports share. */
#ifndef LIBKEYWAY_HANDLE_H
#define LIBKEYWAY_HANDLE_H

#include <stdbool.h>

#include "context.h"
#include "libuser/base/fields.h"
#include "uapi/keyway_card.h"

#define KW_BLOCK_SIZE	   16
#define KW_MAX_NUMBER_SIZE (KW_DH_MAX_BITS / 8)

/* A key of any kind, in the card's format. It is kept so that a child can load it again. */
struct kw_secret {
	struct keyway *keyway;
	bool over_dev;
	bool sealed;
	enum kw_class cls;
	const void *bytes;
	size_t length;
	atomic_uint_least64_t handle; /* /dev/keyway's, or 0 if the key travels with each request */
};

/* A cipher or an AEAD. */
struct kw_bulk {
	struct kw_secret secret;
	int mode;	   /* an enum keyway_cipher_mode or keyway_aead_mode */
	size_t tag_length; /* 0 for a cipher */
	uint8_t *key;	   /* from secret_alloc() */
	/* AF_ALG's */
	uint64_t transform; /* the mark of the socket that has the key */
	struct kw_channel *_Atomic spare;
};

struct keyway_cipher {
	struct kw_bulk bulk;
};

struct keyway_aead {
	struct kw_bulk bulk;
};

/* AF_ALG has an algorithm, and so a socket, for each way of using a key. */
enum kw_socket_use {
	KW_SOCKET_AGREEMENT,
	KW_SOCKET_ECDSA,
	KW_SOCKET_RSA_RAW,
	KW_SOCKET_RSA_ENCRYPTION,
	KW_SOCKET_RSA_SIGNATURE, /* plus an enum keyway_hash */
	KW_SOCKET_COUNT = KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_SHA512 + 1,
};

/* A key's values, once their sizes have been checked. */
struct kw_shape {
	enum keyway_key_type type;
	size_t size;
	bool has_private;
	struct keyway_field fields[KW_KEY_FIELDS];
	struct keyway_field public_value; /* if it is known without asking the card */
};

/* Constant once it is open, except for its handle and its sockets. */
struct keyway_key {
	struct kw_secret secret;
	struct kw_shape shape;				/* points into storage */
	atomic_uint_least64_t sockets[KW_SOCKET_COUNT]; /* marks; 0 until first needed */
	size_t storage_size;
	uint8_t *storage; /* from secret_alloc() if there is a private value, or else in_place */
	uint8_t in_place[];
};

enum kw_intent {
	KW_INTENT_IMPORT,
	KW_INTENT_GENERATE,  /* there must be only a group */
	KW_INTENT_TRANSIENT, /* there may be only a group */
};

static inline bool kw_is_nist_curve(enum keyway_key_type type)
{
	return nist_curve_bytes(type);
}

/* Of a point or an ECDSA signature, or else of the key's one number. */
static inline size_t kw_public_size(const struct kw_shape *shape)
{
	return kw_is_nist_curve(shape->type) ? 2 * shape->size : shape->size;
}

/* Of a key for agreement. */
static inline struct keyway_field *kw_private_field(struct kw_shape *shape)
{
	return &shape->fields[shape->type == KEYWAY_KEY_DH ? KEYWAY_DH_PRIVATE : KEYWAY_EC_PRIVATE];
}

/* Whether a request leaves the next one's IV behind. */
static inline bool kw_chains(const struct kw_bulk *bulk)
{
	return bulk->mode == KEYWAY_AES_CBC || bulk->mode == KEYWAY_AES_CTR;
}

/* NULL for a public-key request. */
static inline struct kw_bulk *kw_bulk_of(const struct keyway_request *request)
{
	if (request->cipher)
		return &request->cipher->bulk;
	return request->aead ? &request->aead->bulk : NULL;
}

static inline struct kw_secret *kw_secret_of(const struct keyway_request *request)
{
	return request->key ? &request->key->secret : &kw_bulk_of(request)->secret;
}

struct keyway_field kw_strip_zeros(struct keyway_field integer);

/* The shape points into the caller's fields. */
int kw_check_shape(struct kw_shape *shape, enum keyway_key_type type,
		   const struct keyway_field *fields, size_t count, enum kw_intent intent);

/* Makes a key that no transport has loaded, with copies of the values. NULL without memory. */
struct keyway_key *kw_key_new(struct keyway *keyway, const struct kw_shape *shape, bool over_dev);

/* Returns the most that the request can write, or the reason to refuse it. */
ssize_t kw_check_request(const struct keyway_request *request);

/* A public-key request's input, without the bytes that cannot matter. */
struct keyway_field kw_pubkey_input(const struct keyway_request *request);

#endif /* LIBKEYWAY_HANDLE_H */
