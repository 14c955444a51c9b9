/* SPDX-License-Identifier: BSD-2-Clause */
/* An operation in progress. The thread that is in it works with no lock held. */
#ifndef KEYWAY_PKCS11_OPERATION_H
#define KEYWAY_PKCS11_OPERATION_H

#include "base/buffer.h"
#include "base/cpu.h"
#include "family.h"

enum purpose {
	PURPOSE_ENCRYPT,
	PURPOSE_DECRYPT,
	PURPOSE_SIGN,
	PURPOSE_VERIFY,
	PURPOSE_DIGEST,
	PURPOSE_WRAP,
	PURPOSE_UNWRAP,
	PURPOSE_DERIVE,
	PURPOSE_ENCAPSULATE,
	PURPOSE_DECAPSULATE,
	PURPOSE_GENERATE,
	PURPOSE_GENERATE_PAIR,
	PURPOSES,
};

struct operation {
	/* Guarded by the state lock. */
	struct operation **place; /* in its session; NULL once cancelled */
	bool busy;

	enum purpose purpose;
	const struct family *family;
	const struct mechanism *mechanism;
	struct object *key; /* a reference, so the key outlives its handle */
	bool in_parts;
	EVP_MD_CTX *hash;
	EVP_MAC_CTX *mac;
	struct buffer input; /* that has not been used yet, or ECDH's peer */
	struct buffer extra; /* OAEP's label, GCM's associated data, or a KDF's shared data */

	struct keyway_key *card_key;
	size_t size;			/* of a signature, an RSA ciphertext or a shared secret */
	size_t least_input, most_input; /* that is signed or encrypted with no hashing */
	struct keyway_padding padding;
	enum keyway_hash kdf; /* of ECDH, or none */

	struct keyway_cipher *cipher;
	struct keyway_aead *gcm;
	size_t tag_length;
	uint8_t iv[KW_AES_BLOCK_BYTES];
	struct buffer other_iv; /* GCM's if no card takes it, or a key wrap's */
	/* CTR's key stream, of which the last bytes are unused. */
	uint8_t stream[KW_AES_BLOCK_BYTES];
	size_t stream_left;
	uint64_t counter_left; /* blocks */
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

static inline struct call output_call(enum step step, const void *in, size_t length, uint8_t *out,
				      CK_ULONG *room)
{
	return (struct call){ step, { in, length }, {}, true, out, room };
}

/* Once it has its mechanism and its key. */
CK_RV operation_prepare(struct operation *operation, const CK_MECHANISM *given);
/* Does what one call asks. A length query, or too little room, leaves the operation as it was. */
CK_RV operation_work(struct operation *operation, const struct call *call);
void operation_free(struct operation *operation);

/* The rest is for the families. */

/* Copies a mechanism's parameter, which must have exactly that size. */
CK_RV mechanism_parameter(const CK_MECHANISM *given, void *out, size_t size);
/* A family's sign and verify, if it has nothing to add. */
CK_RV operation_sign(struct operation *operation, struct keyway_field in, uint8_t *signature);
CK_RV operation_verify(struct operation *operation, struct keyway_field in,
		       const uint8_t *signature);
/*
 * For mechanisms that need all of their input at once. True if that is now in @all. Otherwise *rv is
 * the call's answer: a part has been kept, unless its call is a length query, or there are more
 * than @limit bytes.
 */
bool operation_gather(struct operation *operation, const struct call *call, size_t limit,
		      struct keyway_field *all, CK_RV *rv);

#endif /* KEYWAY_PKCS11_OPERATION_H */
