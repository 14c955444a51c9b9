// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "reseal.h"
#include "session_objects.h"
#include "store/rekey.h"

static CK_RV set_blob(const struct session *session __attribute__((unused)),
		      const struct object *old, const void *argument, struct object **object)
{
	const struct blob *blob = argument;
	struct draft draft;

	draft_start(&draft, old->list);
	draft_set(&draft, CKA_KEYWAY_SEALED, blob->data, blob->length);
	return object_new(draft.list, object);
}

static CK_RV reseal(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, size_t *moved)
{
	SCOPED_OBJECT *key = NULL;
	struct keyway_field old;
	struct blob blob;
	CK_RV rv = session_fetch(session, handle, &key);

	if (rv)
		return rv;
	old = attribute_bytes(key->list, CKA_KEYWAY_SEALED);
	rv = card_error(card_reseal(old, &blob), CKR_DEVICE_ERROR);
	if (rv || sealed_master(blob_contents(&blob)) == sealed_master(old))
		return rv;
	rv = session_edit(session, handle, set_blob, &blob);
	*moved += !rv;
	return rv;
}

CK_RV reseal_if_asked(CK_SESSION_HANDLE session)
{
	const char *asked = secure_getenv("KEYWAY_TOKEN_RESEAL");
	size_t count, moved = 0, failed = 0;
	SCOPED_BUFFER found = {};
	struct draft template;
	CK_RV rv, token_rv;

	if (!asked || strcmp(asked, "1"))
		return CKR_OK;
	draft_start(&template, EMPTY_LIST);
	draft_set_number(&template, CKA_CLASS, CKO_PRIVATE_KEY);
	draft_set_bool(&template, CKA_TOKEN, true);
	state_lock();
	rv = handle_search(template.list, &found);
	state_unlock();

	/* One key that cannot move must not hold back the others. */
	count = found.length / sizeof(CK_OBJECT_HANDLE);
	for (size_t i = 0; i < count; i++) {
		CK_RV result = reseal(session, ((CK_OBJECT_HANDLE *)found.data)[i], &moved);

		failed += result != CKR_OK;
		rv = rv ?: result;
	}
	say("private keys: %zu resealed, %zu already current, %zu failed", moved,
	    count - moved - failed, failed);

	/* Even after a failure, since a key that can never move must not hold back the token. */
	token_rv = rekey_to_new_master();
	return rv ?: token_rv;
}
