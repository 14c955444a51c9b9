/* SPDX-License-Identifier: BSD-2-Clause */
/* Sessions, and the lock over everything that threads share in memory. */
#ifndef KEYWAY_PKCS11_SESSION_H
#define KEYWAY_PKCS11_SESSION_H

#include "object/handles.h"

#define THE_SLOT 0

enum operation_kind {
	OPERATION_ENCRYPT,
	OPERATION_DECRYPT,
	OPERATION_SIGN,
	OPERATION_VERIFY,
	OPERATION_DIGEST,
	OPERATION_KINDS,
};

struct session {
	CK_SESSION_HANDLE handle;
	bool read_write;
	struct entry_list objects;
	struct operation *operations[OPERATION_KINDS];

	bool searching;
	struct buffer found; /* handles */
	size_t next_found;
};

/* Guards sessions, handles and the mirror. It is never held while a card or the disk works. */
void state_lock(void);
void state_unlock(void);

/* These take the lock, and keep it only if they succeed. */
CK_RV slot_enter(CK_SLOT_ID slot);
CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session);
/* These only check. */
CK_RV slot_check(CK_SLOT_ID slot);
CK_RV session_check(CK_SESSION_HANDLE handle);

/* The rest need the lock. */
void sessions_start(void);
void sessions_stop(void);
void sessions_count(CK_ULONG *all, CK_ULONG *read_write);
void sessions_log_out(void);
/* In a child of fork(), gives up the operations that the parent's other threads were in. */
void sessions_after_fork(void);

#endif /* KEYWAY_PKCS11_SESSION_H */
