/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that take input and give output, made as the standard tells a program to. */
#ifndef KEYWAY_SELFTESTS_PKCS11_OPERATION_H
#define KEYWAY_SELFTESTS_PKCS11_OPERATION_H

#include "object.h"

#define MECHANISM(type) ((struct _CK_MECHANISM){ .mechanism = (type) })
#define MECHANISM_WITH(type, parameters) \
	((struct _CK_MECHANISM){ type, &(parameters), sizeof(parameters) })

enum verb {
	SIGN,
	ENCRYPT,
	DECRYPT,
	DIGEST,
	VERIFY
};

struct operation {
	enum verb verb;
	CK_SESSION_HANDLE session;
	CK_MECHANISM mechanism;
	CK_OBJECT_HANDLE key;
};

CK_RV begin(struct operation operation);

/* Begins it and makes the one call that finishes it, with plenty of room. output may be NULL. */
CK_RV attempt(struct operation operation, struct bytes input, struct bytes *output);

/* The same, for one that must succeed. */
struct bytes in_one_part(struct operation operation, struct bytes input);

/*
 * These make each call that has output three times: to ask for the length, with a byte too
 * little room, and with just enough. A breach of the conventions ends the test.
 */
struct bytes in_one_part_asking(struct operation operation, struct bytes input);
struct bytes in_parts_asking(struct operation operation, struct bytes input, size_t part_length);

/* With a part_length of 0, in one part. */
CK_RV verify(struct operation operation, struct bytes input, struct bytes signature,
	     size_t part_length);

/* ECDH with the peer's point as it is given. */
CK_RV try_derive(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key, struct bytes peer,
		 struct attributes list, CK_OBJECT_HANDLE *secret);

/* For try_derive(), C_GenerateKey and C_UnwrapKey: a session key whose value can be read. */
struct attributes readable_secret(CK_KEY_TYPE type);

struct pair {
	CK_OBJECT_HANDLE public, private;
};

CK_RV try_generate(CK_SESSION_HANDLE session, CK_MECHANISM_TYPE type, struct attributes public,
		   struct attributes private, struct pair *pair);

#endif /* KEYWAY_SELFTESTS_PKCS11_OPERATION_H */
