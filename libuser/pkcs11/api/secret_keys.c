// SPDX-License-Identifier: BSD-2-Clause
/* The calls that generate, derive, wrap and unwrap secret keys. */
#include <string.h>

#include "base/card.h"
#include "base/random.h"
#include "mech/operation.h"
#include "object/key_values.h"
#include "object/make_object.h"
#include "session_objects.h"

static CK_RV start_secret(CK_SESSION_HANDLE session, struct draft *draft, CK_KEY_TYPE type,
			  struct attributes template)
{
	make_start_key(draft, CKO_SECRET_KEY, type);
	return make_draft(draft, template, TEMPLATE_GENERATE) ?:
		       keep_check(session, draft->list, template);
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

CK_RV C_GenerateKey(CK_SESSION_HANDLE session, CK_MECHANISM *given, CK_ATTRIBUTE *items,
		    CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	const struct mechanism *mechanism;
	uint8_t secret[SECRET_MAX_SIZE];
	struct draft draft;
	CK_ULONG size;
	CK_RV rv = session_check(session) ?: mechanism_find(given, CKF_GENERATE, &mechanism);

	if (rv || !handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = mechanism_parameter(given, NULL, 0) ?:
		     start_secret(session, &draft, mechanism->key_type, template);
	if (rv)
		return rv;
	if (!attribute_find(template, CKA_VALUE_LEN))
		return CKR_TEMPLATE_INCOMPLETE;
	size = attribute_number(template, CKA_VALUE_LEN);
	if (!secret_size_fits(draft.list, size))
		return CKR_ATTRIBUTE_VALUE_INVALID;

	make_local(&draft, mechanism->type);
	draft_set(&draft, CKA_VALUE, secret, size);
	rv = random_bytes(secret, size) ?: keep_draft(session, &draft, handle);
	explicit_bzero(secret, size);
	return rv;
}

static CK_RV derive(CK_SESSION_HANDLE session, struct operation *operation,
		    struct attributes template, CK_OBJECT_HANDLE *handle)
{
	struct attributes base = operation->key->list;
	uint8_t secret[CURVE_MAX_BYTES];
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
		rv = keep_draft(session, &draft, handle);
	explicit_bzero(secret, sizeof(secret));
	return rv;
}

CK_RV C_DeriveKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE base,
		  CK_ATTRIBUTE *items, CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	struct operation *operation = NULL;
	CK_RV rv = session_check(session);

	if (rv || !handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = operation_new(session, CKF_DERIVE, mechanism, base, &operation) ?:
		     derive(session, operation, (struct attributes){ items, count }, handle);
	operation_free(operation);
	return rv;
}

static CK_RV wrap(struct operation *operation, const struct object *key, CK_BYTE *out,
		  CK_ULONG *room)
{
	struct keyway_field secret = attribute_bytes(key->list, CKA_VALUE);
	struct call call = output_call(STEP_WHOLE, secret.data, secret.length, out, room);

	if (!(key->shape & SHAPE_KEY))
		return CKR_KEY_HANDLE_INVALID;
	if (!(key->shape & SHAPE_PUBLIC) && !attribute_true(key->list, CKA_EXTRACTABLE))
		return CKR_KEY_UNEXTRACTABLE;
	if (key->shape != SHAPE_SECRET || (attribute_true(key->list, CKA_WRAP_WITH_TRUSTED) &&
					   !attribute_true(operation->key->list, CKA_TRUSTED)))
		return CKR_KEY_NOT_WRAPPABLE;
	if (object_is_locked(key))
		return CKR_USER_NOT_LOGGED_IN;
	if (secret.length > rsa_max_input(operation))
		return CKR_KEY_SIZE_RANGE;
	return rsa_encrypt(operation, &call);
}

CK_RV C_WrapKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE wrapper,
		CK_OBJECT_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	struct operation *operation = NULL;
	struct object *key = NULL;
	CK_RV rv = session_check(session);

	if (rv || !room)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = operation_new(session, CKF_WRAP, mechanism, wrapper, &operation);
	if (rv == CKR_KEY_HANDLE_INVALID)
		return CKR_WRAPPING_KEY_HANDLE_INVALID;
	if (rv == CKR_KEY_TYPE_INCONSISTENT)
		return CKR_WRAPPING_KEY_TYPE_INCONSISTENT;
	if (!rv)
		rv = keep_fetch(session, handle, &key) ?: wrap(operation, key, out, room);
	object_put(key);
	operation_free(operation);
	return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_KEY_HANDLE_INVALID : rv;
}

static CK_RV unwrap(CK_SESSION_HANDLE session, struct operation *operation,
		    struct keyway_field wrapped, struct attributes template,
		    CK_OBJECT_HANDLE *handle)
{
	uint8_t secret[RSA_MAX_SIZE];
	CK_ULONG size = sizeof(secret), asked;
	struct call call = output_call(STEP_WHOLE, wrapped.data, wrapped.length, secret, &size);
	struct draft draft;
	CK_RV rv = start_any_secret(session, &draft, template);

	if (rv)
		return rv;
	if (wrapped.length != operation->size)
		return CKR_WRAPPED_KEY_LEN_RANGE;
	asked = attribute_number(draft.list, CKA_VALUE_LEN);
	rv = rsa_decrypt(operation, &call);
	if (rv == CKR_ENCRYPTED_DATA_INVALID ||
	    (!rv && ((asked && asked != size) || !secret_size_fits(draft.list, size))))
		rv = CKR_WRAPPED_KEY_INVALID;
	if (!rv) {
		draft_set(&draft, CKA_VALUE, secret, size);
		rv = keep_draft(session, &draft, handle);
	}
	explicit_bzero(secret, sizeof(secret));
	return rv;
}

CK_RV C_UnwrapKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE unwrapper,
		  CK_BYTE *wrapped, CK_ULONG length, CK_ATTRIBUTE *items, CK_ULONG count,
		  CK_OBJECT_HANDLE *handle)
{
	struct operation *operation = NULL;
	CK_RV rv = session_check(session);

	if (rv || !wrapped || !handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = operation_new(session, CKF_UNWRAP, mechanism, unwrapper, &operation);
	if (rv == CKR_KEY_HANDLE_INVALID)
		return CKR_UNWRAPPING_KEY_HANDLE_INVALID;
	if (rv == CKR_KEY_TYPE_INCONSISTENT)
		return CKR_UNWRAPPING_KEY_TYPE_INCONSISTENT;
	if (!rv)
		rv = unwrap(session, operation, (struct keyway_field){ wrapped, length },
			    (struct attributes){ items, count }, handle);
	operation_free(operation);
	return rv;
}
