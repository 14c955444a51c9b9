/* SPDX-License-Identifier: BSD-2-Clause */
/* An operation in progress. The thread that is in it works with no lock held. */
#ifndef KEYWAY_PKCS11_OPERATION_H
#define KEYWAY_PKCS11_OPERATION_H

#include "api/session.h"
#include "base/cpu.h"
#include "mechanism.h"

struct operation {
	/* Guarded by the state lock. */
	struct operation **place; /* in its session; NULL once cancelled */
	bool busy;

	const struct mechanism *mechanism;
	struct object *key; /* a reference, so the key outlives its handle */
	bool in_parts;
	EVP_MD_CTX *hash;
	struct buffer input; /* that has not been used yet, or ECDH's peer */
	struct buffer extra; /* OAEP's label, or GCM's associated data */

	struct keyway_key *card_key;
	size_t size; /* of the modulus or curve */
	struct keyway_padding padding;

	struct keyway_cipher *cbc;
	struct keyway_aead *gcm;
	size_t tag_length;
	uint8_t iv[AES_BLOCK];
};

enum step {
	STEP_WHOLE, /* as C_Sign */
	STEP_PART,  /* as C_SignUpdate */
	STEP_LAST,  /* as C_SignFinal */
};

struct call {
	enum step step;
	struct keyway_field in, signature;
	bool has_output;
	uint8_t *out;
	CK_ULONG *room;
};

/* A length query, or too little room, must leave the operation as it was. */
typedef CK_RV work_fn(struct operation *operation, const struct call *call);

/* One that belongs to no session. @purpose is a mechanism's CKF_* flag. */
CK_RV operation_new(CK_SESSION_HANDLE session, CK_FLAGS purpose, const CK_MECHANISM *mechanism,
		    CK_OBJECT_HANDLE key, struct operation **operation);
void operation_free(struct operation *operation);

CK_RV operation_start(CK_SESSION_HANDLE session, enum operation_kind kind,
		      const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key);
/* Does the @work, and ends the operation when the standard says so. */
CK_RV operation_step(CK_SESSION_HANDLE session, enum operation_kind kind, work_fn work,
		     struct call call);
/* With the state lock. If a thread is in the operation, that thread frees it. */
void operation_cancel(struct operation *operation);

static inline struct call input_call(enum step step, const void *in, size_t length)
{
	return (struct call){ .step = step, .in = { in, length } };
}

static inline struct call output_call(enum step step, const void *in, size_t length, uint8_t *out,
				      CK_ULONG *room)
{
	return (struct call){ step, { in, length }, {}, true, out, room };
}

/*
 * For mechanisms that need all of their input at once: keeps a part, unless its call is a length
 * query, and gives all that has come. More than @limit bytes is CKR_DATA_LEN_RANGE.
 */
CK_RV operation_gather(struct operation *operation, const struct call *call, size_t limit,
		       struct keyway_field *all);

/* Each takes the caller's parameter, and readies the key. */
CK_RV pubkey_prepare(struct operation *operation, const CK_MECHANISM *mechanism);
CK_RV aes_prepare(struct operation *operation, const CK_MECHANISM *mechanism);

/* The work of encryption and decryption. */
CK_RV rsa_encrypt(struct operation *operation, const struct call *call);
CK_RV rsa_decrypt(struct operation *operation, const struct call *call);
CK_RV aes_encrypt(struct operation *operation, const struct call *call);
CK_RV aes_decrypt(struct operation *operation, const struct call *call);

/* The most that fits in the modulus, with PKCS #1, OAEP or no padding. */
size_t rsa_max_input(const struct operation *operation);
/* Raw RSA's input, with zeros before it up to the modulus's size. */
void rsa_widen(const struct operation *operation, struct keyway_field in, uint8_t *out);

#endif /* KEYWAY_PKCS11_OPERATION_H */
