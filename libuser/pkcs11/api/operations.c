// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "mech/mechanism.h"
#include "operations.h"
#include "session_objects.h"
#include "store/token.h"

/* What each purpose asks of the mechanism and of the key, and the standard's errors for that key. */
static const struct demand {
	CK_FLAGS flag;
	CK_ATTRIBUTE_TYPE permission;
	enum shape keys;
	CK_RV bad_handle, bad_type; /* 0 for the usual ones */
} demands[PURPOSES] = {
	[PURPOSE_ENCRYPT] = { CKF_ENCRYPT, CKA_ENCRYPT, .keys = SHAPE_PUBLIC | SHAPE_SECRET },
	[PURPOSE_DECRYPT] = { CKF_DECRYPT, CKA_DECRYPT, .keys = SHAPE_PRIVATE | SHAPE_SECRET },
	[PURPOSE_SIGN] = { CKF_SIGN, CKA_SIGN, .keys = SHAPE_PRIVATE | SHAPE_SECRET },
	[PURPOSE_VERIFY] = { CKF_VERIFY, CKA_VERIFY, .keys = SHAPE_PUBLIC | SHAPE_SECRET },
	[PURPOSE_DIGEST] = { .flag = CKF_DIGEST },
	[PURPOSE_WRAP] = { CKF_WRAP, CKA_WRAP, SHAPE_PUBLIC | SHAPE_SECRET,
			   CKR_WRAPPING_KEY_HANDLE_INVALID, CKR_WRAPPING_KEY_TYPE_INCONSISTENT },
	[PURPOSE_UNWRAP] = { CKF_UNWRAP, CKA_UNWRAP, SHAPE_PRIVATE | SHAPE_SECRET,
			     CKR_UNWRAPPING_KEY_HANDLE_INVALID,
			     CKR_UNWRAPPING_KEY_TYPE_INCONSISTENT },
	[PURPOSE_DERIVE] = { CKF_DERIVE, CKA_DERIVE, .keys = SHAPE_PRIVATE },
	[PURPOSE_ENCAPSULATE] = { CKF_ENCAPSULATE, CKA_ENCAPSULATE, .keys = SHAPE_PUBLIC },
	[PURPOSE_DECAPSULATE] = { CKF_DECAPSULATE, CKA_DECAPSULATE, .keys = SHAPE_PRIVATE },
	[PURPOSE_GENERATE] = { .flag = CKF_GENERATE },
	[PURPOSE_GENERATE_PAIR] = { .flag = CKF_GENERATE_KEY_PAIR },
};

static bool allows_mechanism(struct attributes key, CK_MECHANISM_TYPE type)
{
	struct keyway_field allowed = attribute_bytes(key, CKA_ALLOWED_MECHANISMS);

	for (size_t at = 0; at < allowed.length; at += sizeof(type))
		if (!memcmp((const uint8_t *)allowed.data + at, &type, sizeof(type)))
			return true;
	return !allowed.length;
}

static bool takes_type(const struct operation *operation, CK_KEY_TYPE type)
{
	return type == operation->family->key_type ||
	       (type && type == operation->mechanism->also_takes);
}

static CK_RV take_key(struct operation *operation, CK_SESSION_HANDLE session,
		      CK_OBJECT_HANDLE handle)
{
	const struct demand *demand = &demands[operation->purpose];
	struct object *key;
	CK_RV rv;

	/* A fault in the store does not stop the use of a key that was read from it intact. */
	token_poll();
	rv = session_fetch(session, handle, &operation->key);
	if (rv && rv != CKR_OBJECT_HANDLE_INVALID)
		return rv;
	key = operation->key;
	if (rv || !(key->shape & SHAPE_KEY))
		return CKR_KEY_HANDLE_INVALID;
	if (!takes_type(operation, attribute_number(key->list, CKA_KEY_TYPE)) ||
	    !(key->shape & demand->keys))
		return CKR_KEY_TYPE_INCONSISTENT;
	if (!attribute_true(key->list, demand->permission))
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	if (!allows_mechanism(key->list, operation->mechanism->type))
		return CKR_MECHANISM_INVALID;
	return object_is_locked(key) ? CKR_USER_NOT_LOGGED_IN : CKR_OK;
}

CK_RV operation_new(CK_SESSION_HANDLE session, enum purpose purpose, const CK_MECHANISM *mechanism,
		    CK_OBJECT_HANDLE key, struct operation **result)
{
	struct operation *operation = calloc(1, sizeof(*operation));
	const struct demand *demand = &demands[purpose];
	CK_RV rv;

	*result = operation;
	if (!operation || !mechanism)
		return operation ? CKR_ARGUMENTS_BAD : CKR_HOST_MEMORY;
	operation->purpose = purpose;
	operation->mechanism = mechanism_find(mechanism->mechanism, &operation->family);
	if (!operation->mechanism || !(operation->mechanism->flags & demand->flag))
		return CKR_MECHANISM_INVALID;
	rv = demand->keys ? take_key(operation, session, key) : CKR_OK;
	if (!rv)
		rv = operation_prepare(operation, mechanism);
	if (rv == CKR_KEY_HANDLE_INVALID)
		return demand->bad_handle ?: rv;
	return rv == CKR_KEY_TYPE_INCONSISTENT ? demand->bad_type ?: rv : rv;
}
