// SPDX-License-Identifier: BSD-2-Clause
/* The calls for random bytes. */
#include "base/cpu.h"
#include "session.h"

CK_RV C_GenerateRandom(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG length)
{
	return session_check(session, out || !length) ?: random_bytes(out, length);
}

CK_RV C_SeedRandom(CK_SESSION_HANDLE session, CK_BYTE *seed, CK_ULONG length)
{
	return session_check(session, seed || !length) ?: CKR_RANDOM_SEED_NOT_SUPPORTED;
}
