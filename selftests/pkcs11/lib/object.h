/* SPDX-License-Identifier: GPL-2.0 */
/* Templates as plain values, and the calls on objects. */
#ifndef KEYWAY_SELFTESTS_PKCS11_OBJECT_H
#define KEYWAY_SELFTESTS_PKCS11_OBJECT_H

#include "module.h"
#include "selftests/device/lib/keys.h"
#include "uapi/keyway_algorithms.h"

struct attributes {
	CK_ATTRIBUTE at[24];
	CK_ULONG count;
};

#define ATTRIBUTES(...) \
	((struct attributes){ { __VA_ARGS__ }, ARRAY_SIZE(((CK_ATTRIBUTE[]){ __VA_ARGS__ })) })
#define NO_ATTRIBUTES ((struct attributes){})

/* The list with these added, in place of any of their types. */
#define WITH(list, ...) merged(list, ATTRIBUTES(__VA_ARGS__))
struct attributes merged(struct attributes list, struct attributes changes);
struct attributes without(struct attributes list, CK_ATTRIBUTE_TYPE type);

CK_ATTRIBUTE yes(CK_ATTRIBUTE_TYPE type);
CK_ATTRIBUTE no(CK_ATTRIBUTE_TYPE type);
CK_ATTRIBUTE number(CK_ATTRIBUTE_TYPE type, CK_ULONG value);
CK_ATTRIBUTE string(CK_ATTRIBUTE_TYPE type, const char *value);
CK_ATTRIBUTE octets(CK_ATTRIBUTE_TYPE type, struct bytes value);

/* Session objects that need no login, and keys that may do all that their type can. */
struct attributes data_object(const char *label);
struct attributes certificate_object(const char *label);
struct attributes secret_key(struct bytes value);
struct attributes private_key(const struct key *key);
struct attributes public_key(const struct key *key);

/* The same as a private object on the token. */
struct attributes on_token(struct attributes list);

/* The table's curves in turn, from 0, and then 0. */
enum kw_key_type nth_curve(size_t n);

/* CKA_EC_PARAMS, and CKA_EC_POINT for x then y. */
struct bytes curve_name(enum kw_key_type type);
struct bytes encoded_point(struct bytes point);

CK_OBJECT_HANDLE create(CK_SESSION_HANDLE session, struct attributes list);
CK_RV try_create(CK_SESSION_HANDLE session, struct attributes list);
CK_RV try_set(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, struct attributes list);
CK_RV try_copy(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, struct attributes list,
	       CK_OBJECT_HANDLE *copy);
CK_RV try_read(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type);
struct bytes value_of(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type);

/* Whether the object has all of these values. Names the first that it has not. */
bool has(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, struct attributes list);

CK_ULONG count_matches(CK_SESSION_HANDLE session, struct attributes list);
CK_OBJECT_HANDLE only_match(CK_SESSION_HANDLE session, struct attributes list);

#endif /* KEYWAY_SELFTESTS_PKCS11_OBJECT_H */
