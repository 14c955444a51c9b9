/* SPDX-License-Identifier: GPL-2.0 */
/* What a bound socket holds: one of Keyway's algorithms, and its key. */
#ifndef KEYWAY_ALGIF_TRANSFORM_H
#define KEYWAY_ALGIF_TRANSFORM_H

#include <linux/bits.h>
#include <linux/crypto.h>

#include "uapi/keyway_alg.h"

struct kw_transform;

/* Both buffers can be mapped for DMA. The output has room for KW_ALG_MAX_OUTPUT bytes. */
struct kw_call {
	u32 op;
	u8 *input;
	unsigned int input_length;
	u8 *output;
};

/**
 * struct kw_scheme - algorithms that share formats and a part of the crypto API
 * @type: the socket type
 * @ops: a bit for each KW_ALG_OP_* that it offers
 * @alloc: returns the crypto API's handle, or an ERR_PTR
 * @free: frees that handle, and so wipes the key
 * @set_key: returns the size of the largest result, or an error
 * @run: returns the size of the result, or an error; sleeps until the request is over
 */
struct kw_scheme {
	const char *type;
	u32 ops;
	void *(*alloc)(const char *driver);
	void (*free)(void *tfm);
	int (*set_key)(struct kw_transform *transform, const u8 *key, unsigned int length);
	int (*run)(const struct kw_transform *transform, const struct kw_call *operation);
};

struct kw_algorithm {
	char name[32];
	char driver[32]; /* users may bind this name too */
	const struct kw_scheme *scheme;
	unsigned int size;	   /* of the curve, or of the digest that RSA signs; 0 is any */
	const char *kernel_driver; /* where this kernel's name is not the one that users see */
};

/*
 * Needs no lock. af_alg serialises set_key with accept, and refuses it while an accepted
 * socket exists; none can exist without a key. So requests only ever see it unchanging.
 */
struct kw_transform {
	struct kw_algorithm algorithm;
	void *tfm;
	struct crypto_akcipher *decrypter; /* with implicit rejection, if a card has had that */
	unsigned int size;		   /* of the largest result; 0 with no key */
	bool has_private;
};

extern const struct kw_scheme kw_rsa_raw, kw_rsa_encryption, kw_rsa_explicit, kw_rsa_signature;
extern const struct kw_scheme kw_ecdsa, kw_dh, kw_ffdhe, kw_ecdh, kw_x25519;

bool kw_algorithm_find(const char *type, const char *name, struct kw_algorithm *found);
struct kw_transform *kw_transform_alloc(const struct kw_algorithm *algorithm);
void kw_transform_free(void *private);
int kw_transform_set_key(void *private, const u8 *key, unsigned int length);

#endif /* KEYWAY_ALGIF_TRANSFORM_H */
