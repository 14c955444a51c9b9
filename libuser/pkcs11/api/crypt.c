// SPDX-License-Identifier: BSD-2-Clause
/* The calls that encrypt, decrypt, sign, verify and digest, whose operations a session holds. */
#include "operations.h"
#include "session.h"

/* With no @operation, only sees if there is room for one. */
static CK_RV attach(CK_SESSION_HANDLE handle, enum purpose purpose, struct operation *operation,
		    CK_OBJECT_HANDLE key)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv || session->operations[purpose])
		return rv ?: CKR_OPERATION_ACTIVE;
	if (!operation)
		return CKR_OK;
	/* A logout while the card loaded the key must not leave it in use. */
	if (operation->key && !handle_find(key))
		return CKR_KEY_HANDLE_INVALID;
	operation->place = &session->operations[purpose];
	*operation->place = operation;
	return CKR_OK;
}

static CK_RV start(CK_SESSION_HANDLE session, enum purpose purpose, const CK_MECHANISM *mechanism,
		   CK_OBJECT_HANDLE key)
{
	struct operation *operation = NULL;
	CK_RV rv = attach(session, purpose, NULL, key);

	/* From version 3.0, this is how to give an operation up. */
	if (rv == CKR_OPERATION_ACTIVE && !mechanism)
		return session_cancel(session, 1U << purpose);
	if (!rv)
		rv = operation_new(session, purpose, mechanism, key, &operation);
	if (!rv)
		rv = attach(session, purpose, operation, key);
	if (rv)
		operation_free(operation);
	return rv;
}

static CK_RV claim(CK_SESSION_HANDLE handle, enum purpose purpose, struct operation **operation)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv || !session->operations[purpose])
		return rv ?: CKR_OPERATION_NOT_INITIALIZED;
	*operation = session->operations[purpose];
	if ((*operation)->busy)
		return CKR_OPERATION_ACTIVE;
	(*operation)->busy = true;
	return CKR_OK;
}

static void release(struct operation *operation, bool goes_on)
{
	state_lock();
	operation->busy = false;
	if (!goes_on)
		session_detach(operation);
	goes_on = operation->place;
	state_unlock();
	if (!goes_on)
		operation_free(operation);
}

/* Does the work of one call, and ends the operation when the standard says so. */
static CK_RV step(CK_SESSION_HANDLE session, enum purpose purpose, struct call call)
{
	bool query = call.has_output && !call.out;
	struct operation *operation;
	CK_RV rv = claim(session, purpose, &operation);

	if (rv)
		return rv;
	if ((call.in.length && !call.in.data) || (call.has_output && !call.room) ||
	    (call.signature.length && !call.signature.data))
		rv = CKR_ARGUMENTS_BAD;
	else if (call.step == STEP_WHOLE && operation->in_parts)
		rv = CKR_OPERATION_ACTIVE;
	else
		rv = operation_work(operation, &call);
	if (!rv && !query && call.step == STEP_PART)
		operation->in_parts = true;
	release(operation,
		rv == CKR_BUFFER_TOO_SMALL || (!rv && (query || call.step == STEP_PART)));
	return rv;
}

/* Most of these calls have one of four forms, and differ only in their purpose and step. */
#define STARTS(name, purpose)                                                                \
	CK_RV name(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) \
	{                                                                                    \
		return start(session, purpose, mechanism, key);                              \
	}
#define TAKES_AND_GIVES(name, purpose, which)                                             \
	CK_RV name(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out, \
		   CK_ULONG *room)                                                        \
	{                                                                                 \
		return step(session, purpose, output_call(which, in, length, out, room)); \
	}
#define TAKES_PART(name, purpose)                                                                \
	CK_RV name(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length)                      \
	{                                                                                        \
		return step(session, purpose, (struct call){ STEP_PART, .in = { in, length } }); \
	}
#define GIVES_LAST(name, purpose)                                                          \
	CK_RV name(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG *room)                \
	{                                                                                  \
		return step(session, purpose, output_call(STEP_LAST, NULL, 0, out, room)); \
	}

STARTS(C_EncryptInit, PURPOSE_ENCRYPT)
STARTS(C_DecryptInit, PURPOSE_DECRYPT)
STARTS(C_SignInit, PURPOSE_SIGN)
STARTS(C_VerifyInit, PURPOSE_VERIFY)

TAKES_AND_GIVES(C_Encrypt, PURPOSE_ENCRYPT, STEP_WHOLE)
TAKES_AND_GIVES(C_Decrypt, PURPOSE_DECRYPT, STEP_WHOLE)
TAKES_AND_GIVES(C_Sign, PURPOSE_SIGN, STEP_WHOLE)
TAKES_AND_GIVES(C_Digest, PURPOSE_DIGEST, STEP_WHOLE)
TAKES_AND_GIVES(C_EncryptUpdate, PURPOSE_ENCRYPT, STEP_PART)
TAKES_AND_GIVES(C_DecryptUpdate, PURPOSE_DECRYPT, STEP_PART)

TAKES_PART(C_SignUpdate, PURPOSE_SIGN)
TAKES_PART(C_VerifyUpdate, PURPOSE_VERIFY)
TAKES_PART(C_DigestUpdate, PURPOSE_DIGEST)

GIVES_LAST(C_EncryptFinal, PURPOSE_ENCRYPT)
GIVES_LAST(C_DecryptFinal, PURPOSE_DECRYPT)
GIVES_LAST(C_SignFinal, PURPOSE_SIGN)
GIVES_LAST(C_DigestFinal, PURPOSE_DIGEST)

CK_RV C_Verify(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *signature,
	       CK_ULONG size)
{
	struct call call = { STEP_WHOLE, { in, length }, .signature = { signature, size } };

	return step(session, PURPOSE_VERIFY, call);
}

CK_RV C_VerifyFinal(CK_SESSION_HANDLE session, CK_BYTE *signature, CK_ULONG length)
{
	struct call call = { .step = STEP_LAST, .signature = { signature, length } };

	return step(session, PURPOSE_VERIFY, call);
}

CK_RV C_DigestInit(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism)
{
	return start(session, PURPOSE_DIGEST, mechanism, CK_INVALID_HANDLE);
}

CK_RV C_SessionCancel(CK_SESSION_HANDLE session, CK_FLAGS flags)
{
	static const CK_FLAGS names[] = {
		[PURPOSE_ENCRYPT] = CKF_ENCRYPT, [PURPOSE_DECRYPT] = CKF_DECRYPT,
		[PURPOSE_SIGN] = CKF_SIGN,	 [PURPOSE_VERIFY] = CKF_VERIFY,
		[PURPOSE_DIGEST] = CKF_DIGEST,
	};
	unsigned int purposes = 0;

	kw_for_each(name, names)
		purposes |= !!(flags & *name) << (name - names);
	if (flags & CKF_FIND_OBJECTS)
		C_FindObjectsFinal(session);
	return session_cancel(session, purposes);
}
