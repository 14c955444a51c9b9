// SPDX-License-Identifier: BSD-2-Clause
/* The calls that search for objects. */
#include "base/card.h"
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
	struct keyway_key *key;
	struct object *object;
	CK_RV rv = CKR_OK;

	if (keep_fetch(session, handle, &object))
		return CKR_OK;
	if (attribute_find(object->list, CKA_KEYWAY_SEALED))
		rv = card_key(object, &key);
	object_put(object);
	return rv;
}

/* Fails, and says why, if the search finds keys of which no card can use any. */
static CK_RV load_keys(CK_SESSION_HANDLE session, struct attributes template)
{
	struct buffer found = {};
	CK_RV rv;

	state_lock();
	rv = handle_search(template, &found);
	state_unlock();
	for (size_t i = 0; i < found.length / sizeof(CK_OBJECT_HANDLE); i++) {
		rv = prove(session, ((CK_OBJECT_HANDLE *)found.data)[i]);
		if (!rv)
			break;
	}
	buffer_free(&found);
	return rv;
}

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *items, CK_ULONG count)
{
	struct attributes template = { items, count };
	struct session *session;
	CK_RV rv = session_check(handle) ?: template_check(template);
	CK_RV loaded = CKR_OK;

	if (!rv)
		rv = token_refresh();
	if (!rv && names_a_private_key(template))
		loaded = load_keys(handle, template);
	if (!rv)
		rv = session_enter(handle, &session);
	if (rv)
		return rv;
	if (session->searching) {
		rv = CKR_OPERATION_ACTIVE;
	} else if (loaded && !session->read_write) {
		/* A read-write session may have come to destroy the key, so it only hears why. */
		rv = loaded;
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
