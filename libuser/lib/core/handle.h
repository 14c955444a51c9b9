/* SPDX-License-Identifier: BSD-2-Clause */
/* What is behind the handles. */
#ifndef LIBKEYWAY_HANDLE_H
#define LIBKEYWAY_HANDLE_H

#include "context.h"
#include "libuser/lib/family/family.h"

/* AF_ALG has an algorithm, and so a socket, for each way of using a key. */
#define KW_KEY_SOCKETS 11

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
	const struct kw_cipher_info *info;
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

/* Constant once it is open, except for its handle and its sockets. */
struct keyway_key {
	struct kw_secret secret;
	struct kw_shape shape;			       /* points into storage */
	atomic_uint_least64_t sockets[KW_KEY_SOCKETS]; /* marks; 0 until first needed */
	size_t storage_size;
	uint8_t *storage; /* from secret_alloc() if there is a private value, or else in_place */
	uint8_t in_place[];
};

/* Whether a request leaves the next one's IV behind. */
static inline bool kw_chains(const struct kw_bulk *bulk)
{
	return bulk->info->opcode == KW_OP_AES_CBC || bulk->info->opcode == KW_OP_AES_CTR;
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

/* Makes a key that no transport has loaded, with copies of the values. NULL without memory. */
struct keyway_key *kw_key_new(struct keyway *keyway, enum kw_key_type type,
			      const struct kw_shape *shape, bool over_dev);
/* Wipes a key that no transport holds. */
void kw_key_free(struct keyway_key *key);

#endif /* LIBKEYWAY_HANDLE_H */
