/* SPDX-License-Identifier: BSD-2-Clause */
/* A family is the mechanisms of one kind of key, and the code behind them. Each has a file. */
#ifndef KEYWAY_PKCS11_FAMILY_H
#define KEYWAY_PKCS11_FAMILY_H

#include "base/card.h"
#include "libuser/ossl/pkey.h"
#include "object/make_object.h"

#define NO_KEY ((CK_KEY_TYPE)-1)

#define SIGNS	 (CKF_SIGN | CKF_VERIFY)
#define ENCRYPTS (CKF_ENCRYPT | CKF_DECRYPT)
#define WRAPS	 (ENCRYPTS | CKF_WRAP | CKF_UNWRAP)

struct mechanism {
	CK_MECHANISM_TYPE type;
	CK_FLAGS flags;
	enum keyway_hash hash;	   /* of the input, before anything else */
	enum keyway_scheme scheme; /* RSA's */
	enum keyway_hash mac;	   /* HMAC's */
	CK_KEY_TYPE also_takes;	   /* beside its family's type; 0 for none */
};

struct key_pair {
	struct draft public, private;
	const struct kw_key_info *type;
	CK_ULONG bits; /* 0 if the type implies them */

	/* Where the drafts' values are. */
	struct blob blob;
	struct key_fields plain;
};

struct operation;
struct call;

/* It needs only the functions that its mechanisms' flags call for. */
struct family {
	CK_KEY_TYPE key_type;
	const struct mechanism *mechanisms;
	size_t count;

	/* Takes the caller's parameter, sets the operation's sizes, and readies its key. */
	CK_RV (*prepare)(struct operation *operation, const CK_MECHANISM *given);
	/* A length query, or too little room, must leave the operation as it was. */
	CK_RV (*encrypt)(struct operation *operation, const struct call *call);
	CK_RV (*decrypt)(struct operation *operation, const struct call *call);
	/* These get all of the input, or its hash. The signature has the operation's size. */
	CK_RV (*sign)(struct operation *operation, struct keyway_field in, uint8_t *signature);
	CK_RV(*verify)
	(struct operation *operation, struct keyway_field in, const uint8_t *signature);

	/* Checks what the public key's template asks for, and tells the private key's draft. */
	CK_RV (*choose_pair)(struct key_pair *pair, struct attributes template);
	/* Makes a key that is not sealed, in pair->plain. */
	CK_RV (*generate_pair)(struct key_pair *pair);
};

extern const struct family rsa_family, ec_family, aes_family, generic_family, digest_family;
extern const struct family edwards_family, montgomery_family, ml_dsa_family, ml_kem_family;

/* For every family of pairs but RSA. */
CK_RV pair_choose(struct key_pair *pair, struct attributes template);
CK_RV pair_generate(struct key_pair *pair);

static inline const struct mechanism *family_find(const struct family *family,
						  CK_MECHANISM_TYPE type)
{
	for (size_t i = 0; i < family->count; i++)
		if (family->mechanisms[i].type == type)
			return &family->mechanisms[i];
	return NULL;
}

#endif /* KEYWAY_PKCS11_FAMILY_H */
