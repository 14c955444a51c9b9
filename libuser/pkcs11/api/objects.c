// SPDX-License-Identifier: BSD-2-Clause
/* The calls that create, copy, destroy, read and change objects. */
#include <string.h>

#include "session_objects.h"
#include "store/mirror.h"
#include "store/token.h"

/* Another process may have changed or destroyed a token object. */
static CK_RV fetch_latest(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle,
			  struct object **object)
{
	CK_RV rv = session_fetch(session, handle, object);

	if (rv || !attribute_true((*object)->list, CKA_TOKEN))
		return rv;
	object_put(*object);
	*object = NULL;
	return token_refresh() ?: session_fetch(session, handle, object);
}

static CK_RV add(CK_SESSION_HANDLE session, struct draft *draft, struct attributes template,
		 enum template_use use, CK_OBJECT_HANDLE *handle)
{
	CK_RV rv = make_draft(draft, template, use) ?:
						      session_may_add(session, draft->list, template);

	return rv ?: session_add_draft(session, draft, handle);
}

CK_RV C_CreateObject(CK_SESSION_HANDLE session, CK_ATTRIBUTE *items, CK_ULONG count,
		     CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	struct draft draft;

	draft_start(&draft, EMPTY_LIST);
	return session_check(session, handle) ?:
		       add(session, &draft, template, TEMPLATE_CREATE, handle);
}

/* Trust is in an object as the officer left it, so nobody else may change it or hand it on. */
static bool is_the_officers(struct attributes list)
{
	return attribute_true(list, CKA_TRUSTED) && logged_in() != CKU_SO;
}

/* What a copy does not inherit, unless its template asks. */
static void start_copy(struct draft *draft, struct attributes old, struct attributes template)
{
	draft_start(draft, old);
	state_lock();
	if (is_the_officers(old))
		draft_set_bool(draft, CKA_TRUSTED, false);
	state_unlock();
	if (attribute_true(template, CKA_SENSITIVE) && !attribute_true(old, CKA_SENSITIVE) &&
	    attribute_true(old, CKA_EXTRACTABLE) && !attribute_find(template, CKA_EXTRACTABLE))
		draft_set_bool(draft, CKA_EXTRACTABLE, false);
}

CK_RV C_CopyObject(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE original, CK_ATTRIBUTE *items,
		   CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	SCOPED_OBJECT *old = NULL;
	struct draft draft;
	CK_RV rv = fetch_latest(session, original, &old);

	if (rv || !handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	if (!attribute_true(old->list, CKA_COPYABLE))
		return CKR_ACTION_PROHIBITED;
	rv = object_is_locked(old) ? CKR_USER_NOT_LOGGED_IN : template_check(template);
	if (rv)
		return rv;
	start_copy(&draft, old->list, template);
	return add(session, &draft, template, TEMPLATE_COPY, handle);
}

static CK_RV destroy(const struct session *session, const struct object *old,
		     const void *argument __attribute__((unused)), struct object **object)
{
	*object = NULL;
	if (!attribute_true(old->list, CKA_DESTROYABLE))
		return CKR_ACTION_PROHIBITED;
	/* The officer cannot reach what is under the user's login, so the user may remove that. */
	if (is_the_officers(old->list) && attribute_true(old->list, CKA_TOKEN) &&
	    !needs_token_key(old->list))
		return report(CKR_ACTION_PROHIBITED,
			      "only the officer may remove a trusted object");
	return session_may_write(session, old->list, EMPTY_LIST);
}

CK_RV C_DestroyObject(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle)
{
	return session_edit(session, handle, destroy, NULL);
}

static CK_RV change(const struct session *session, const struct object *old, const void *argument,
		    struct object **object)
{
	const struct attributes *template = argument;
	struct draft draft;
	CK_RV rv = template_check(*template) ?: session_may_write(session, old->list, *template);

	if (rv)
		return rv;
	if (!attribute_true(old->list, CKA_MODIFIABLE))
		return CKR_ACTION_PROHIBITED;
	if (is_the_officers(old->list))
		return report(CKR_ACTION_PROHIBITED, "only the officer may edit a trusted object");
	draft_start(&draft, old->list);
	return make_draft(&draft, *template, TEMPLATE_CHANGE) ?: object_new(draft.list, object);
}

CK_RV C_SetAttributeValue(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, CK_ATTRIBUTE *items,
			  CK_ULONG count)
{
	struct attributes template = { items, count };

	return session_edit(session, handle, change, &template);
}

static CK_RV get_attribute(struct attributes list, CK_ATTRIBUTE *wanted)
{
	struct keyway_field own = attribute_bytes(list, wanted->type);
	CK_RV rv = schema_may_read(list, wanted->type);

	if (!rv && wanted->pValue && wanted->ulValueLen < own.length)
		rv = CKR_BUFFER_TOO_SMALL;
	if (!rv && wanted->pValue)
		memcpy(wanted->pValue, own.data, own.length);
	wanted->ulValueLen = rv ? CK_UNAVAILABLE_INFORMATION : own.length;
	return rv;
}

CK_RV C_GetAttributeValue(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, CK_ATTRIBUTE *items,
			  CK_ULONG count)
{
	SCOPED_OBJECT *object = NULL;
	CK_RV rv = fetch_latest(session, handle, &object);

	if (rv || (count && !items))
		return rv ?: CKR_ARGUMENTS_BAD;
	/* One attribute's error does not stop the others from being read. */
	for (size_t i = 0; i < count; i++)
		rv = get_attribute(object->list, &items[i]) ?: rv;
	return rv;
}

CK_RV C_GetObjectSize(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, CK_ULONG *size)
{
	SCOPED_OBJECT *object = NULL;
	CK_RV rv = fetch_latest(session, handle, &object);

	if (rv || !size)
		return rv ?: CKR_ARGUMENTS_BAD;
	*size = object->size;
	return CKR_OK;
}
