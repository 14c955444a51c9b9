/* SPDX-License-Identifier: BSD-2-Clause */
/* An object never changes, so whoever holds a reference can use it with no lock. */
#ifndef KEYWAY_PKCS11_OBJECT_H
#define KEYWAY_PKCS11_OBJECT_H

#include <stdatomic.h>

#include "schema.h"

#define GCM_MAX_TAG 16

/* One of libkeyway's handles for a key, which is made at its first use. */
typedef _Atomic(void *) lazy_handle;

struct object {
	atomic_uint references;
	enum shape shape;
	size_t size; /* of the allocation */
	struct attributes list;

	lazy_handle key;
	lazy_handle ciphers[KEYWAY_AES_CTR + 1]; /* by the mode */
	lazy_handle gcm[GCM_MAX_TAG + 1];	 /* by the tag's length */

	CK_ATTRIBUTE items[]; /* and then their values */
};

CK_RV object_new(struct attributes list, struct object **object);
struct object *object_get(struct object *object);
void object_put(struct object *object);

static inline void object_release(struct object **object)
{
	object_put(*object);
}

#define SCOPED_OBJECT SCOPED(object_release) struct object

/* These belong to the object. An unsealed key must have a key_type_of(). */
CK_RV object_key(struct object *object, struct keyway_key **key);
CK_RV object_cipher(struct object *object, enum keyway_cipher_mode mode,
		    struct keyway_cipher **cipher);
CK_RV object_gcm(struct object *object, size_t tag_length, struct keyway_aead **aead);

/* Whether the object is encrypted in the store, wholly or in part. */
bool needs_token_key(struct attributes list);
/* Whether this is a stored secret key, seen without its value because no user is logged in. */
bool object_is_locked(const struct object *object);

#endif /* KEYWAY_PKCS11_OBJECT_H */
