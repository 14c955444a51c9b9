// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "reseal.h"
#include "session_objects.h"
#include "store/rekey.h"
#include "store/token.h"

static CK_RV set_blob(const struct session *session __attribute__((unused)),
		      const struct object *old, const void *argument, struct object **object)
{
	const struct blob *blob = argument;
	struct draft draft;

	draft_start(&draft, old->list);
	draft_set(&draft, CKA_KEYWAY_SEALED, blob->data, blob->length);
	return object_new(draft.list, object);
}

static CK_RV reseal(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, size_t *sealed,
		    size_t *moved)
{
	SCOPED_OBJECT *key = NULL;
	struct keyway_field old;
	struct blob blob;
	CK_RV rv = session_fetch(session, handle, &key);

	if (rv || !attribute_find(key->list, CKA_KEYWAY_SEALED))
		return rv;
	++*sealed;
	old = attribute_bytes(key->list, CKA_KEYWAY_SEALED);
	rv = card_error(card_reseal(old, &blob), CKR_DEVICE_ERROR);
	if (rv || sealed_master(blob_contents(&blob)) == sealed_master(old))
		return rv;
	rv = session_edit(session, handle, set_blob, &blob);
	*moved += !rv;
	return rv;
}

/* With the key's type, or CK_UNAVAILABLE_INFORMATION for every object. */
static CK_RV find_on_token(CK_KEY_TYPE type, struct buffer *found)
{
	struct draft template;
	CK_RV rv;

	draft_start(&template, EMPTY_LIST);
	draft_set_bool(&template, CKA_TOKEN, true);
	if (type != CK_UNAVAILABLE_INFORMATION)
		draft_set_number(&template, CKA_KEY_TYPE, type);
	state_lock();
	rv = handle_search(template.list, found);
	state_unlock();
	return rv;
}

static CK_RV set_sealed(const struct session *session __attribute__((unused)),
			const struct object *old, const void *blob, struct object **object)
{
	return make_sealed(old->list, blob, object);
}

/* Returns false if no other key would fare better. */
static bool seal_aes_key(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle)
{
	SCOPED_OBJECT *key = NULL;
	struct blob blob;
	uint64_t master;

	if (session_fetch(session, handle, &key) || !is_aes_key_to_seal(key->list))
		return true;
	return !session_token_master(&master) && master && !make_blob(key->list, &blob) &&
	       sealed_master(blob_contents(&blob)) == master &&
	       !session_edit(session, handle, set_sealed, &blob);
}

void seal_aes_keys(CK_SESSION_HANDLE session)
{
	SCOPED_BUFFER found = {};

	if (token_is_read_only() || find_on_token(CKK_AES, &found))
		return;
	for (size_t i = 0; i < found.length / sizeof(CK_OBJECT_HANDLE); i++)
		if (!seal_aes_key(session, ((CK_OBJECT_HANDLE *)found.data)[i]))
			return;
}

CK_RV reseal_if_asked(CK_SESSION_HANDLE session)
{
	const char *asked = secure_getenv("KEYWAY_TOKEN_RESEAL");
	size_t sealed = 0, moved = 0, failed = 0;
	SCOPED_BUFFER found = {};
	CK_RV rv, token_rv;

	if (!asked || strcmp(asked, "1"))
		return CKR_OK;
	rv = find_on_token(CK_UNAVAILABLE_INFORMATION, &found);

	/* One key that cannot move must not hold back the others. */
	for (size_t i = 0; i < found.length / sizeof(CK_OBJECT_HANDLE); i++) {
		CK_RV result = reseal(session, ((CK_OBJECT_HANDLE *)found.data)[i], &sealed,
				      &moved);

		failed += result != CKR_OK;
		rv = rv ?: result;
	}
	say("sealed keys: %zu resealed, %zu already current, %zu failed", moved,
	    sealed - moved - failed, failed);

	/* Even after a failure, since a key that can never move must not hold back the token. */
	token_rv = rekey_to_new_master();
	return rv ?: token_rv;
}
