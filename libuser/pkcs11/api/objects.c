// SPDX-License-Identifier: BSD-2-Clause
/* The calls that create, copy, destroy, read and change objects. */
#include <string.h>

#include "object/make_object.h"
#include "session_objects.h"
#include "store/mirror.h"
#include "store/token.h"

/* Another process may have changed or destroyed a token object. */
static CK_RV fetch_latest(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle,
			  struct object **object)
{
	CK_RV rv = keep_fetch(session, handle, object);

	if (rv || !attribute_true((*object)->list, CKA_TOKEN))
		return rv;
	object_put(*object);
	return token_refresh() ?: keep_fetch(session, handle, object);
}

CK_RV C_CreateObject(CK_SESSION_HANDLE session, CK_ATTRIBUTE *items, CK_ULONG count,
		     CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	struct draft draft;
	CK_RV rv = session_check(session);

	if (rv || !handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	draft_start(&draft, (struct attributes){});
	rv = make_draft(&draft, template, TEMPLATE_CREATE);
	if (!rv)
		rv = keep_check(session, draft.list, template);
	return rv ?: keep_draft(session, &draft, handle);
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

static CK_RV copy(CK_SESSION_HANDLE session, const struct object *old, struct attributes template,
		  CK_OBJECT_HANDLE *handle)
{
	struct draft draft;
	CK_RV rv;

	if (!attribute_true(old->list, CKA_COPYABLE))
		return CKR_ACTION_PROHIBITED;
	if (object_is_locked(old))
		return CKR_USER_NOT_LOGGED_IN;
	rv = template_check(template);
	if (rv)
		return rv;
	start_copy(&draft, old->list, template);
	rv = make_draft(&draft, template, TEMPLATE_COPY);
	if (!rv)
		rv = keep_check(session, draft.list, template);
	return rv ?: keep_draft(session, &draft, handle);
}

CK_RV C_CopyObject(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE original, CK_ATTRIBUTE *items,
		   CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	struct object *old;
	CK_RV rv = fetch_latest(session, original, &old);

	if (rv)
		return rv;
	rv = handle ? copy(session, old, (struct attributes){ items, count }, handle) :
		      CKR_ARGUMENTS_BAD;
	object_put(old);
	return rv;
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
	return keep_may_write(session, old->list, (struct attributes){});
}

CK_RV C_DestroyObject(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle)
{
	return keep_edit(session, handle, destroy, NULL);
}

static CK_RV change(const struct session *session, const struct object *old, const void *argument,
		    struct object **object)
{
	const struct attributes *template = argument;
	struct draft draft;
	CK_RV rv = template_check(*template) ?: keep_may_write(session, old->list, *template);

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

	return keep_edit(session, handle, change, &template);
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
	struct object *object;
	CK_RV rv = fetch_latest(session, handle, &object);

	if (rv)
		return rv;
	if (count && !items)
		rv = CKR_ARGUMENTS_BAD;
	/* One attribute's error does not stop the others from being read. */
	for (size_t i = 0; items && i < count; i++)
		rv = get_attribute(object->list, &items[i]) ?: rv;
	object_put(object);
	return rv;
}

CK_RV C_GetObjectSize(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE handle, CK_ULONG *size)
{
	struct object *object;
	CK_RV rv = fetch_latest(session, handle, &object);

	if (rv)
		return rv;
	if (size)
		*size = object->size;
	object_put(object);
	return size ? CKR_OK : CKR_ARGUMENTS_BAD;
}
