// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <sys/random.h>

#include "api/session.h"
#include "random.h"

/* The kernel's generator keeps no state in the process, so fork() cannot repeat its output. */
CK_RV random_bytes(void *out, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t got = getrandom((uint8_t *)out + done, length - done, 0);

		if (got >= 0)
			done += got;
		else if (errno != EINTR)
			return report(CKR_FUNCTION_FAILED, "getrandom: %m");
	}
	return CKR_OK;
}

CK_RV C_GenerateRandom(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG length)
{
	CK_RV rv = session_check(session);

	if (rv || (length && !out))
		return rv ?: CKR_ARGUMENTS_BAD;
	return random_bytes(out, length);
}

CK_RV C_SeedRandom(CK_SESSION_HANDLE session, CK_BYTE *seed, CK_ULONG length)
{
	return session_check(session) ?:
		       (length && !seed ? CKR_ARGUMENTS_BAD : CKR_RANDOM_SEED_NOT_SUPPORTED);
}
