// SPDX-License-Identifier: BSD-2-Clause
/* The calls that generate, derive, wrap and unwrap secret keys. */
#include <string.h>

#include "operations.h"
#include "session_objects.h"

static CK_RV start_secret(CK_SESSION_HANDLE session, struct draft *draft, CK_KEY_TYPE type,
			  struct attributes template)
{
	make_start_key(draft, CKO_SECRET_KEY, type);
	return make_draft(draft, template, TEMPLATE_GENERATE) ?:
		       session_may_add(session, draft->list, template);
}

/* Where the mechanism leaves the type to the template. */
static CK_RV start_any_secret(CK_SESSION_HANDLE session, struct draft *draft,
			      struct attributes template)
{
	CK_KEY_TYPE type = CKK_GENERIC_SECRET;
	CK_RV rv = template_check(template);

	if (!rv && attribute_find(template, CKA_KEY_TYPE))
		type = attribute_number(template, CKA_KEY_TYPE);
	return rv ?: start_secret(session, draft, type, template);
}

CK_RV C_GenerateKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_ATTRIBUTE *items,
		    CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	SCOPED_OPERATION *operation = NULL;
	uint8_t secret[SECRET_MAX_SIZE];
	struct draft draft;
	CK_ULONG size;
	CK_RV rv = session_check(session, handle) ?:
			   operation_new(session, PURPOSE_GENERATE, mechanism, CK_INVALID_HANDLE,
					 &operation);

	if (!rv)
		rv = start_secret(session, &draft, operation->family->key_type, template);
	if (rv || !attribute_find(template, CKA_VALUE_LEN))
		return rv ?: CKR_TEMPLATE_INCOMPLETE;
	size = attribute_number(template, CKA_VALUE_LEN);
	if (!secret_size_fits(draft.list, size))
		return CKR_ATTRIBUTE_VALUE_INVALID;

	make_local(&draft, mechanism->mechanism);
	draft_set(&draft, CKA_VALUE, secret, size);
	rv = random_bytes(secret, size) ?: session_add_draft(session, &draft, handle);
	explicit_bzero(secret, size);
	return rv;
}

static CK_RV derive(CK_SESSION_HANDLE session, struct operation *operation,
		    struct attributes template, CK_OBJECT_HANDLE *handle)
{
	struct attributes base = operation->key->list;
	uint8_t secret[KW_MAX_CURVE_BYTES];
	struct draft draft;
	CK_RV rv = start_any_secret(session, &draft, template);
	CK_ULONG size;

	if (rv)
		return rv;
	size = attribute_number(draft.list, CKA_VALUE_LEN) ?: operation->size;
	if (size > operation->size || !secret_size_fits(draft.list, size))
		return attribute_find(template, CKA_VALUE_LEN) ? CKR_TEMPLATE_INCONSISTENT :
								 CKR_TEMPLATE_INCOMPLETE;
	make_unseen(&draft, attribute_true(base, CKA_ALWAYS_SENSITIVE),
		    attribute_true(base, CKA_NEVER_EXTRACTABLE));
	/* The standard shortens the secret at its leading end. */
	draft_set(&draft, CKA_VALUE, secret + operation->size - size, size);
	rv = card_error(keyway_agree(operation->card_key, operation->input.data,
				     operation->input.length, secret, sizeof(secret)),
			CKR_MECHANISM_PARAM_INVALID);
	if (!rv)
		rv = session_add_draft(session, &draft, handle);
	explicit_bzero(secret, sizeof(secret));
	return rv;
}

CK_RV C_DeriveKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE base,
		  CK_ATTRIBUTE *items, CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	SCOPED_OPERATION *operation = NULL;
	CK_RV rv = session_check(session, handle) ?:
			   operation_new(session, PURPOSE_DERIVE, mechanism, base, &operation);

	return rv ?: derive(session, operation, (struct attributes){ items, count }, handle);
}

static CK_RV wrap(struct operation *operation, const struct object *key, CK_BYTE *out,
		  CK_ULONG *room)
{
	struct keyway_field secret = attribute_bytes(key->list, CKA_VALUE);
	struct call call = output_call(STEP_WHOLE, secret.data, secret.length, out, room);
	CK_RV rv;

	if (!(key->shape & SHAPE_KEY))
		return CKR_KEY_HANDLE_INVALID;
	if (!(key->shape & SHAPE_PUBLIC) && !attribute_true(key->list, CKA_EXTRACTABLE))
		return CKR_KEY_UNEXTRACTABLE;
	if (key->shape != SHAPE_SECRET || (attribute_true(key->list, CKA_WRAP_WITH_TRUSTED) &&
					   !attribute_true(operation->key->list, CKA_TRUSTED)))
		return CKR_KEY_NOT_WRAPPABLE;
	if (object_is_locked(key))
		return CKR_USER_NOT_LOGGED_IN;
	rv = operation_work(operation, &call);
	return rv == CKR_DATA_LEN_RANGE ? CKR_KEY_SIZE_RANGE : rv;
}

CK_RV C_WrapKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE wrapper,
		CK_OBJECT_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	SCOPED_OPERATION *operation = NULL;
	SCOPED_OBJECT *key = NULL;
	CK_RV rv = session_check(session, room) ?:
			   operation_new(session, PURPOSE_WRAP, mechanism, wrapper, &operation);

	if (!rv)
		rv = session_fetch(session, handle, &key) ?: wrap(operation, key, out, room);
	return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_KEY_HANDLE_INVALID : rv;
}

static CK_RV unwrap(CK_SESSION_HANDLE session, struct operation *operation,
		    struct keyway_field wrapped, struct attributes template,
		    CK_OBJECT_HANDLE *handle)
{
	uint8_t secret[SECRET_MAX_SIZE];
	CK_ULONG size = sizeof(secret), asked;
	struct call call = output_call(STEP_WHOLE, wrapped.data, wrapped.length, secret, &size);
	struct draft draft;
	CK_RV rv = start_any_secret(session, &draft, template);

	if (rv)
		return rv;
	asked = attribute_number(draft.list, CKA_VALUE_LEN);
	rv = operation_work(operation, &call);
	if (rv == CKR_ENCRYPTED_DATA_LEN_RANGE)
		return CKR_WRAPPED_KEY_LEN_RANGE;
	if (rv == CKR_ENCRYPTED_DATA_INVALID ||
	    (!rv && ((asked && asked != size) || !secret_size_fits(draft.list, size))))
		rv = CKR_WRAPPED_KEY_INVALID;
	if (!rv) {
		draft_set(&draft, CKA_VALUE, secret, size);
		rv = session_add_draft(session, &draft, handle);
	}
	explicit_bzero(secret, sizeof(secret));
	return rv;
}

CK_RV C_UnwrapKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE unwrapper,
		  CK_BYTE *wrapped, CK_ULONG length, CK_ATTRIBUTE *items, CK_ULONG count,
		  CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	SCOPED_OPERATION *operation = NULL;
	CK_RV rv = session_check(session, wrapped && handle) ?:
			   operation_new(session, PURPOSE_UNWRAP, mechanism, unwrapper, &operation);

	return rv ?: unwrap(session, operation, BYTES(wrapped, length), template, handle);
}
