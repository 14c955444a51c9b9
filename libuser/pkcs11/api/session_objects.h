/* SPDX-License-Identifier: BSD-2-Clause */
/* Adding, fetching and changing objects for a session, in memory or in the store. */
#ifndef KEYWAY_PKCS11_SESSION_OBJECTS_H
#define KEYWAY_PKCS11_SESSION_OBJECTS_H

#include "session.h"

#define MAX_ADDED 2 /* a key pair */

/* Gives a reference, or NULL. */
CK_RV session_fetch(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, struct object **object);

/* Whether the session may add such an object. To be asked before any work goes into it. */
CK_RV session_may_add(CK_SESSION_HANDLE session, struct attributes list,
		      struct attributes template);
/* Adds all of the objects or none. The caller keeps its references. */
CK_RV session_add(CK_SESSION_HANDLE session, struct object **objects, size_t count,
		  CK_OBJECT_HANDLE *handles);
/* The master key to which the token is bound, or 0. */
CK_RV session_token_master(uint64_t *master);
/* Makes an object of a finished draft, and adds it. */
CK_RV session_add_draft(CK_SESSION_HANDLE session, struct draft *draft, CK_OBJECT_HANDLE *handle);

/* With the state lock: whether the session may write such an object from such a template. */
CK_RV session_may_write(const struct session *session, struct attributes list,
			struct attributes template);

/*
 * Replaces an object by what @editor makes of its latest version, or destroys it if that is NULL.
 * The editor runs with the state lock.
 */
typedef CK_RV editor_fn(const struct session *session, const struct object *old,
			const void *argument, struct object **object);
CK_RV session_edit(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, editor_fn editor,
		   const void *argument);

#endif /* KEYWAY_PKCS11_SESSION_OBJECTS_H */
