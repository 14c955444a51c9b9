// SPDX-License-Identifier: BSD-2-Clause
/* The calls that the token does not offer. */
#include "session.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REFUSE(name, rv, ...)                                \
	CK_RV name(CK_SESSION_HANDLE session, ##__VA_ARGS__) \
	{                                                    \
		return session_check(session, true) ?: (rv); \
	}
#define UNSUPPORTED(name, ...)	REFUSE(name, CKR_FUNCTION_NOT_SUPPORTED, __VA_ARGS__)
#define UNSUPPORTED_START(name) UNSUPPORTED(name, CK_MECHANISM_PTR mechanism, CK_OBJECT_HANDLE key)
#define UNSUPPORTED_STEP(name) \
	UNSUPPORTED(name, CK_BYTE_PTR in, CK_ULONG length, CK_BYTE_PTR out, CK_ULONG_PTR room)

UNSUPPORTED(C_GetOperationState, CK_BYTE_PTR state, CK_ULONG_PTR room)
UNSUPPORTED(C_SetOperationState, CK_BYTE_PTR state, CK_ULONG length,
	    CK_OBJECT_HANDLE encryption_key, CK_OBJECT_HANDLE authentication_key)
UNSUPPORTED(C_DigestKey, CK_OBJECT_HANDLE key)
UNSUPPORTED_START(C_SignRecoverInit)
UNSUPPORTED_STEP(C_SignRecover)
UNSUPPORTED_START(C_VerifyRecoverInit)
UNSUPPORTED_STEP(C_VerifyRecover)
UNSUPPORTED_STEP(C_DigestEncryptUpdate)
UNSUPPORTED_STEP(C_DecryptDigestUpdate)
UNSUPPORTED_STEP(C_SignEncryptUpdate)
UNSUPPORTED_STEP(C_DecryptVerifyUpdate)
REFUSE(C_GetFunctionStatus, CKR_FUNCTION_NOT_PARALLEL)
REFUSE(C_CancelFunction, CKR_FUNCTION_NOT_PARALLEL)
