/* SPDX-License-Identifier: BSD-2-Clause */
/* Sessions, and the way into the module for every call. */
#ifndef KEYWAY_PKCS11_SESSION_H
#define KEYWAY_PKCS11_SESSION_H

#include "mech/operation.h"
#include "object/handles.h"

#define THE_SLOT 0

struct session {
	CK_SESSION_HANDLE handle;
	bool read_write;
	struct entry_list objects;
	struct operation *operations[PURPOSES];

	bool searching;
	struct buffer found; /* handles */
	size_t next_found;
};

/* These take the state lock, and keep it only if they succeed. */
CK_RV slot_enter(CK_SLOT_ID slot);
CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session);
/* A session that has been entered holds the lock until its variable goes out of scope. */
void session_leave(struct session **session);
#define SCOPED_SESSION SCOPED(session_leave) struct session
/* These only check. A bad slot or session is reported before bad arguments. */
CK_RV slot_check(CK_SLOT_ID slot, bool arguments_good);
CK_RV session_check(CK_SESSION_HANDLE handle, bool arguments_good);
/* Ends the operations whose purposes have their bits set. */
CK_RV session_cancel(CK_SESSION_HANDLE handle, unsigned int purposes);

/* The rest need the lock. */
void sessions_start(void);
void sessions_stop(void);
void sessions_count(CK_ULONG *all, CK_ULONG *read_write);
/* Takes an operation out of its session, if it is still in one. */
void session_detach(struct operation *operation);
/* In a child of fork(), gives up the operations that the parent's other threads were in. */
void sessions_after_fork(void);

#endif /* KEYWAY_PKCS11_SESSION_H */
