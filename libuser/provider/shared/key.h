/* SPDX-License-Identifier: BSD-2-Clause */
/* A key: the default provider's, and what the card needs of it. */
#ifndef KEYWAY_PROVIDER_KEY_H
#define KEYWAY_PROVIDER_KEY_H

#include "software.h"

#define KEY_MAX_BYTES 1024 /* of a modulus that the card takes */
#define KEY_NAME_MAX  64   /* of a group, an encoding or a point format */

/* Which of a key's values a request needs. */
enum key_part {
	PART_GROUP,
	PART_PUBLIC,
	PART_PRIVATE,  /* to sign or decrypt, so the card keeps it prepared */
	PART_AGREEING, /* the private value, which is usually used once */
	PARTS,
};

struct key_shape {
	enum keyway_key_type type; /* 0 if the card lacks the curve or the size */
	int bits;
	size_t size;	       /* of the modulus or curve, in bytes */
	size_t signature_size; /* at most */
	int security_bits;     /* DH */
	bool named;	       /* DH: the group is a well-known one */
	int order_bits;	       /* DH: of q, or 0 */
};

enum shape_state {
	SHAPE_UNKNOWN,
	SHAPE_WRITING,
	SHAPE_KNOWN,
};

struct key {
	atomic_int references;
	struct provider *provider;
	enum key_kind kind;
	const struct software_keymgmt *keymgmt;
	void *software; /* of a sealed key, only the public part */
	void *blob;	/* of a sealed key */
	size_t blob_length;
	/* Made when first needed, by any thread. Nothing may use a key while it is changed. */
	_Atomic(enum shape_state) shape_state;
	struct key_shape shape;
	_Atomic(struct keyway_key *) handles[PARTS];
	atomic_bool refused; /* a card has checked the private values, and will never take them */
};

static inline bool key_is_rsa(const struct key *key)
{
	return key->kind == KIND_RSA || key->kind == KIND_RSA_PSS;
}

/* Whether only a card has this part. */
static inline bool key_is_sealed(const struct key *key, enum key_part part)
{
	return key->blob && (part == PART_PRIVATE || part == PART_AGREEING);
}

/* Takes over data, and returns NULL if that is NULL. */
struct key *key_wrap(struct provider *provider, enum key_kind kind, void *data);
struct key *key_new(struct provider *provider, enum key_kind kind);
struct key *key_dup(const struct key *key, int selection);
void key_put(struct key *key);

/* Makes *holder a reference to key, which may be NULL, and drops the one that it was. */
void key_hold(struct key **holder, struct key *key);

void key_note_shape(struct key *key, struct key_shape shape);

int key_import(struct key *key, int selection, const OSSL_PARAM params[]);
int key_set_params(struct key *key, const OSSL_PARAM params[]);

#endif /* KEYWAY_PROVIDER_KEY_H */
