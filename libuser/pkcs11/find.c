// SPDX-License-Identifier: BSD-2-Clause
/* The calls that search for objects. */
#include "session.h"
#include "token.h"

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *items, CK_ULONG count)
{
	struct attributes template = { items, count };
	struct session *session;
	CK_RV rv = session_check(handle) ?: template_check(template);

	if (!rv)
		rv = token_refresh() ?: session_enter(handle, &session);
	if (rv)
		return rv;
	if (session->searching) {
		rv = CKR_OPERATION_ACTIVE;
	} else {
		session->found.length = 0;
		session->next_found = 0;
		rv = handle_search(template, &session->found);
		session->searching = !rv;
	}
	state_unlock();
	return rv;
}

static CK_RV enter_search(CK_SESSION_HANDLE handle, struct session **session)
{
	CK_RV rv = session_enter(handle, session);

	if (rv || (*session)->searching)
		return rv;
	state_unlock();
	return CKR_OPERATION_NOT_INITIALIZED;
}

static CK_ULONG take_found(struct session *session, CK_OBJECT_HANDLE *handles, CK_ULONG room)
{
	const CK_OBJECT_HANDLE *found = (const CK_OBJECT_HANDLE *)session->found.data;
	CK_ULONG taken = 0;

	while (taken < room && session->next_found < session->found.length / sizeof(*found)) {
		CK_OBJECT_HANDLE next = found[session->next_found++];

		if (handle_find(next))
			handles[taken++] = next;
	}
	return taken;
}

CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *handles, CK_ULONG room,
		    CK_ULONG *count)
{
	struct session *session;
	CK_RV rv = enter_search(handle, &session);

	if (rv)
		return rv;
	if (handles && count)
		*count = take_found(session, handles, room);
	else
		rv = CKR_ARGUMENTS_BAD;
	state_unlock();
	return rv;
}

CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle)
{
	struct session *session;
	CK_RV rv = enter_search(handle, &session);

	if (rv)
		return rv;
	session->searching = false;
	buffer_free(&session->found);
	state_unlock();
	return CKR_OK;
}
