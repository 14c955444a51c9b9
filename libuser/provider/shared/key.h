/* SPDX-License-Identifier: BSD-2-Clause */
/* A key: the default provider's, and what the card needs of it. */
#ifndef KEYWAY_PROVIDER_KEY_H
#define KEYWAY_PROVIDER_KEY_H

#include "algorithm.h"

enum shape_state {
	SHAPE_UNKNOWN,
	SHAPE_WRITING,
	SHAPE_KNOWN,
};

struct key {
	atomic_int references;
	struct provider *provider;
	const struct algorithm *algorithm;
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
	return key->algorithm->family == KW_FAMILY_RSA;
}

/* Whether only a card has this part. */
static inline bool key_is_sealed(const struct key *key, enum key_part part)
{
	return key->blob && (part == PART_PRIVATE || part == PART_AGREEING);
}

/* Takes over data, and returns NULL if that is NULL. */
struct key *key_wrap(struct provider *provider, const struct algorithm *algorithm, void *data);
struct key *key_new(struct provider *provider, const struct algorithm *algorithm);
struct key *key_dup(const struct key *key, int selection);
void key_put(struct key *key);

/* Makes *holder a reference to key, which may be NULL, and drops the one that it was. */
void key_hold(struct key **holder, struct key *key);

void key_note_shape(struct key *key, struct key_shape shape);

int key_import(struct key *key, int selection, const OSSL_PARAM params[]);
int key_set_params(struct key *key, const OSSL_PARAM params[]);

/* Offers a key that a decoder has read to the program. */
int key_offer(struct key *key, const char *type_name, OSSL_CALLBACK *callback, void *argument);

#endif /* KEYWAY_PROVIDER_KEY_H */
