// SPDX-License-Identifier: BSD-2-Clause
#include "session_objects.h"
#include "store/mirror.h"
#include "store/token.h"

/* As session_enter(), and finds an object too. */
static CK_RV enter_object(CK_SESSION_HANDLE session_handle, CK_OBJECT_HANDLE handle,
			  struct session **session, struct entry **entry)
{
	CK_RV rv = session_enter(session_handle, session);

	if (rv)
		return rv;
	*entry = handle_find(handle);
	return *entry ? CKR_OK : CKR_OBJECT_HANDLE_INVALID;
}

CK_RV session_fetch(CK_SESSION_HANDLE session_handle, CK_OBJECT_HANDLE handle,
		    struct object **object)
{
	SCOPED_SESSION *session = NULL;
	struct entry *entry;
	CK_RV rv = enter_object(session_handle, handle, &session, &entry);

	*object = rv ? NULL : object_get(entry->object);
	return rv;
}

CK_RV session_may_write(const struct session *session, struct attributes list,
			struct attributes template)
{
	if (attribute_true(list, CKA_TOKEN) && !session->read_write)
		return CKR_SESSION_READ_ONLY;
	if (attribute_true(list, CKA_TOKEN) && token_is_read_only())
		return CKR_TOKEN_WRITE_PROTECTED;
	if ((attribute_true(list, CKA_PRIVATE) || needs_token_key(list)) && logged_in() != CKU_USER)
		return CKR_USER_NOT_LOGGED_IN;
	if (needs_token_key(list) && !mirror_token_key())
		return report(CKR_USER_NOT_LOGGED_IN,
			      "another process has given the token a new key: log in again");
	if (attribute_true(template, CKA_TRUSTED) && logged_in() != CKU_SO)
		return CKR_ATTRIBUTE_READ_ONLY;
	return CKR_OK;
}

CK_RV session_may_add(CK_SESSION_HANDLE handle, struct attributes list, struct attributes template)
{
	SCOPED_SESSION *session = NULL;

	return session_enter(handle, &session) ?: session_may_write(session, list, template);
}

struct addition {
	CK_OBJECT_HANDLE handle;
	uint64_t record;
};

/* Session objects get their handles here. Token objects go into @log. */
static CK_RV start_adding(CK_SESSION_HANDLE handle, struct object **objects, size_t count,
			  struct addition *added, struct buffer *log)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	for (size_t i = 0; i < count && !rv; i++) {
		struct attributes list = objects[i]->list;

		/* Again, because the user may have logged out while the card worked. */
		rv = session_may_write(session, list, EMPTY_LIST);
		if (!rv && attribute_true(list, CKA_TOKEN)) {
			added[i].record = token_new_id();
			rv = record_encode(log, added[i].record, list, mirror_token_key());
		} else if (!rv) {
			rv = handle_add(objects[i], &session->objects, 0, &added[i].handle);
		}
	}
	return rv;
}

CK_RV session_add(CK_SESSION_HANDLE session, struct object **objects, size_t count,
		  CK_OBJECT_HANDLE *handles)
{
	struct addition added[MAX_ADDED] = {};
	SCOPED_STORE *store = NULL;
	SCOPED_BUFFER log = {};
	bool stored = false;
	CK_RV rv;

	for (size_t i = 0; i < count; i++)
		stored |= attribute_true(objects[i]->list, CKA_TOKEN);
	rv = stored ? token_begin(FILE_WRITE, &store) : CKR_OK;
	if (!rv)
		rv = start_adding(session, objects, count, added, &log);
	if (!rv && stored)
		rv = token_change(buffer_contents(&log));

	state_lock();
	for (size_t i = 0; i < count; i++) {
		if (rv)
			handle_remove(added[i].handle);
		else
			handles[i] = added[i].handle ?: mirror_handle(added[i].record);
	}
	state_unlock();
	return rv;
}

CK_RV session_token_master(uint64_t *master)
{
	SCOPED_STORE *store = NULL;
	CK_RV rv = token_begin(FILE_READ, &store);

	*master = rv ? 0 : sealed_master(key_record_blob(store_keys(store)));
	return rv;
}

CK_RV session_add_draft(CK_SESSION_HANDLE session, struct draft *draft, CK_OBJECT_HANDLE *handle)
{
	SCOPED_OBJECT *object = NULL;
	uint64_t master = 0;
	CK_RV rv = CKR_OK;

	if (attribute_true(draft->list, CKA_TOKEN) && is_aes_key_to_seal(draft->list))
		rv = session_token_master(&master);
	return rv					   ?:
		       make_object(draft, master, &object) ?:
							     session_add(session, &object, 1, handle);
}

static CK_RV replace(struct entry *entry, struct object *object, struct buffer *log)
{
	struct record removal = { .id = htole64(entry->record) };

	if (entry->record && object)
		return record_encode(log, entry->record, object->list, mirror_token_key());
	if (entry->record)
		return buffer_append(log, &removal, sizeof(removal));
	if (object)
		handle_replace(entry, object);
	else
		handle_remove(entry->handle);
	return CKR_OK;
}

static CK_RV start_editing(CK_SESSION_HANDLE session_handle, CK_OBJECT_HANDLE handle,
			   editor_fn editor, const void *argument, struct buffer *log)
{
	SCOPED_OBJECT *object = NULL;
	SCOPED_SESSION *session = NULL;
	struct entry *entry;
	CK_RV rv = enter_object(session_handle, handle, &session, &entry);

	if (!rv)
		rv = editor(session, entry->object, argument, &object);
	return rv ?: replace(entry, object, log);
}

CK_RV session_edit(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, editor_fn editor,
		   const void *argument)
{
	SCOPED_OBJECT *object = NULL;
	SCOPED_STORE *store = NULL;
	SCOPED_BUFFER log = {};
	CK_RV rv = session_fetch(session, handle, &object);

	if (!rv && attribute_true(object->list, CKA_TOKEN))
		rv = token_begin(FILE_WRITE, &store);
	if (!rv)
		rv = start_editing(session, handle, editor, argument, &log);
	return rv || !store ? rv : token_change(buffer_contents(&log));
}
