// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "api/session_objects.h"
#include "operation.h"
#include "store/token.h"

static const struct purpose {
	CK_FLAGS flag;
	CK_ATTRIBUTE_TYPE permission;
	enum shape keys;
} purposes[] = {
	[OPERATION_ENCRYPT] = { CKF_ENCRYPT, CKA_ENCRYPT, SHAPE_PUBLIC | SHAPE_SECRET },
	[OPERATION_DECRYPT] = { CKF_DECRYPT, CKA_DECRYPT, SHAPE_PRIVATE | SHAPE_SECRET },
	[OPERATION_SIGN] = { CKF_SIGN, CKA_SIGN, SHAPE_PRIVATE },
	[OPERATION_VERIFY] = { CKF_VERIFY, CKA_VERIFY, SHAPE_PUBLIC },
	[OPERATION_DIGEST] = { CKF_DIGEST, 0, 0 },
	{ CKF_WRAP, CKA_WRAP, SHAPE_PUBLIC },
	{ CKF_UNWRAP, CKA_UNWRAP, SHAPE_PRIVATE },
	{ CKF_DERIVE, CKA_DERIVE, SHAPE_PRIVATE },
};

static bool allows_mechanism(struct attributes key, CK_MECHANISM_TYPE type)
{
	struct keyway_field allowed = attribute_bytes(key, CKA_ALLOWED_MECHANISMS);

	for (size_t at = 0; at < allowed.length; at += sizeof(type))
		if (!memcmp((const uint8_t *)allowed.data + at, &type, sizeof(type)))
			return true;
	return !allowed.length;
}

static CK_RV take_key(struct operation *operation, CK_SESSION_HANDLE session, CK_FLAGS flag,
		      CK_OBJECT_HANDLE handle)
{
	const struct purpose *purpose = purposes;
	struct object *key;
	CK_RV rv;

	while (purpose->flag != flag)
		purpose++;
	/* A fault in the store does not stop the use of a key that was read from it intact. */
	token_poll();
	rv = keep_fetch(session, handle, &operation->key);
	if (rv)
		return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_KEY_HANDLE_INVALID : rv;
	key = operation->key;
	if (!(key->shape & SHAPE_KEY))
		return CKR_KEY_HANDLE_INVALID;
	if (attribute_number(key->list, CKA_KEY_TYPE) != operation->mechanism->key_type ||
	    !(key->shape & purpose->keys))
		return CKR_KEY_TYPE_INCONSISTENT;
	if (!attribute_true(key->list, purpose->permission))
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	if (!allows_mechanism(key->list, operation->mechanism->type))
		return CKR_MECHANISM_INVALID;
	return object_is_locked(key) ? CKR_USER_NOT_LOGGED_IN : CKR_OK;
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *mechanism)
{
	enum keyway_hash hash = operation->mechanism->hash;

	if (hash) {
		operation->hash = EVP_MD_CTX_new();
		if (!operation->hash ||
		    !EVP_DigestInit_ex2(operation->hash, software_hash(hash), NULL))
			return CKR_HOST_MEMORY;
	}
	if (!operation->key)
		return mechanism_parameter(mechanism, NULL, 0);
	if (operation->key->shape == SHAPE_SECRET)
		return aes_prepare(operation, mechanism);
	return pubkey_prepare(operation, mechanism);
}

CK_RV operation_new(CK_SESSION_HANDLE session, CK_FLAGS purpose, const CK_MECHANISM *mechanism,
		    CK_OBJECT_HANDLE key, struct operation **result)
{
	struct operation *operation = calloc(1, sizeof(*operation));
	CK_RV rv;

	if (!operation)
		return CKR_HOST_MEMORY;
	rv = mechanism_find(mechanism, purpose, &operation->mechanism);
	if (!rv && purpose != CKF_DIGEST)
		rv = take_key(operation, session, purpose, key);
	if (!rv)
		rv = prepare(operation, mechanism);
	if (rv)
		operation_free(operation);
	else
		*result = operation;
	return rv;
}

void operation_free(struct operation *operation)
{
	if (!operation)
		return;
	object_put(operation->key);
	EVP_MD_CTX_free(operation->hash);
	buffer_free(&operation->input);
	buffer_free(&operation->extra);
	free(operation);
}

/* With no @operation, only sees if there is room for one. */
static CK_RV attach(CK_SESSION_HANDLE handle, enum operation_kind kind, struct operation *operation,
		    CK_OBJECT_HANDLE key)
{
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv)
		return rv;
	if (session->operations[kind]) {
		rv = CKR_OPERATION_ACTIVE;
	} else if (operation && operation->key && !handle_find(key)) {
		/* A logout while the card loaded the key must not leave it in use. */
		rv = CKR_KEY_HANDLE_INVALID;
	} else if (operation) {
		operation->place = &session->operations[kind];
		*operation->place = operation;
	}
	state_unlock();
	return rv;
}

CK_RV operation_start(CK_SESSION_HANDLE session, enum operation_kind kind,
		      const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	struct operation *operation = NULL;
	CK_RV rv = attach(session, kind, NULL, key);

	if (!rv)
		rv = operation_new(session, purposes[kind].flag, mechanism, key, &operation);
	if (!rv)
		rv = attach(session, kind, operation, key);
	if (rv)
		operation_free(operation);
	return rv;
}

static void detach(struct operation *operation)
{
	if (operation->place)
		*operation->place = NULL;
	operation->place = NULL;
}

void operation_cancel(struct operation *operation)
{
	detach(operation);
	if (!operation->busy)
		operation_free(operation);
}

static CK_RV claim(CK_SESSION_HANDLE handle, enum operation_kind kind, struct operation **operation)
{
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv)
		return rv;
	*operation = session->operations[kind];
	if (!*operation)
		rv = CKR_OPERATION_NOT_INITIALIZED;
	else if ((*operation)->busy)
		rv = CKR_OPERATION_ACTIVE;
	else
		(*operation)->busy = true;
	state_unlock();
	return rv;
}

static void release(struct operation *operation, bool goes_on)
{
	state_lock();
	operation->busy = false;
	if (!goes_on)
		detach(operation);
	goes_on = operation->place;
	state_unlock();
	if (!goes_on)
		operation_free(operation);
}

CK_RV operation_step(CK_SESSION_HANDLE session, enum operation_kind kind, work_fn work,
		     struct call call)
{
	bool query = call.has_output && !call.out;
	struct operation *operation;
	CK_RV rv = claim(session, kind, &operation);

	if (rv)
		return rv;
	if ((call.in.length && !call.in.data) || (call.has_output && !call.room) ||
	    (call.signature.length && !call.signature.data))
		rv = CKR_ARGUMENTS_BAD;
	else if (call.step == STEP_WHOLE && operation->in_parts)
		rv = CKR_OPERATION_ACTIVE;
	else
		rv = work(operation, &call);
	if (!rv && !query && call.step == STEP_PART)
		operation->in_parts = true;
	release(operation,
		rv == CKR_BUFFER_TOO_SMALL || (!rv && (query || call.step == STEP_PART)));
	return rv;
}

CK_RV operation_gather(struct operation *operation, const struct call *call, size_t limit,
		       struct keyway_field *all)
{
	CK_RV rv = CKR_OK;

	if (call->in.length > limit - operation->input.length)
		return CKR_DATA_LEN_RANGE;
	if (call->step == STEP_PART && (call->out || !call->has_output))
		rv = buffer_append(&operation->input, call->in.data, call->in.length);
	*all = call->step == STEP_WHOLE ? call->in : buffer_contents(&operation->input);
	if (!all->data)
		all->data = "";
	return rv;
}
