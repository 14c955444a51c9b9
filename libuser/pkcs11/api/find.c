// SPDX-License-Identifier: BSD-2-Clause
/* The calls that search for objects. */
#include "session_objects.h"
#include "store/token.h"

/* As a server does to load its key. A listing names none. */
static bool names_a_private_key(struct attributes template)
{
	return attribute_number(template, CKA_CLASS) == CKO_PRIVATE_KEY &&
	       (attribute_find(template, CKA_ID) || attribute_find(template, CKA_LABEL));
}

static CK_RV prove(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle)
{
	SCOPED_OBJECT *object = NULL;
	struct keyway_key *key;

	if (session_fetch(session, handle, &object) ||
	    !attribute_find(object->list, CKA_KEYWAY_SEALED))
		return CKR_OK;
	return object_key(object, &key);
}

/* Fails, and says why, if the search finds keys of which no card can use any. */
static CK_RV load_keys(CK_SESSION_HANDLE session, struct attributes template)
{
	SCOPED_BUFFER found = {};
	CK_RV rv;

	state_lock();
	rv = handle_search(template, &found);
	state_unlock();
	for (size_t i = 0; i < found.length / sizeof(CK_OBJECT_HANDLE); i++) {
		rv = prove(session, ((CK_OBJECT_HANDLE *)found.data)[i]);
		if (!rv)
			break;
	}
	return rv;
}

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *items, CK_ULONG count)
{
	struct attributes template = { items, count };
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_check(handle, true) ?: template_check(template);
	CK_RV loaded = CKR_OK;

	if (!rv)
		rv = token_refresh();
	if (!rv && names_a_private_key(template))
		loaded = load_keys(handle, template);
	if (!rv)
		rv = session_enter(handle, &session);
	if (rv || session->searching)
		return rv ?: CKR_OPERATION_ACTIVE;
	/* A read-write session may have come to destroy the key, so it only hears why. */
	if (loaded && !session->read_write)
		return loaded;
	session->found.length = 0;
	session->next_found = 0;
	rv = handle_search(template, &session->found);
	session->searching = !rv;
	return rv;
}

CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *handles, CK_ULONG room,
		    CK_ULONG *count)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv || !session->searching)
		return rv ?: CKR_OPERATION_NOT_INITIALIZED;
	if (!handles || !count)
		return CKR_ARGUMENTS_BAD;
	*count = 0;
	while (*count < room && session->next_found < session->found.length / sizeof(*handles)) {
		CK_OBJECT_HANDLE next =
			((CK_OBJECT_HANDLE *)session->found.data)[session->next_found++];

		if (handle_find(next))
			handles[(*count)++] = next;
	}
	return CKR_OK;
}

CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv || !session->searching)
		return rv ?: CKR_OPERATION_NOT_INITIALIZED;
	session->searching = false;
	buffer_free(&session->found);
	return CKR_OK;
}
