// SPDX-License-Identifier: BSD-2-Clause
/* Moves sealed keys to and from the token, and never unseals one. */
#include <string.h>

#include "blobs.h"
#include "session_objects.h"

static CK_RV start_key(struct draft *draft, CK_OBJECT_CLASS kind,
		       const struct keyway_sealed_info *info)
{
	const struct kw_key_info *type = kw_key_info(info->type);

	draft_start(draft, EMPTY_LIST);
	draft_set_number(draft, CKA_CLASS, kind);
	draft_set_bool(draft, CKA_TOKEN, true);
	if (!draft_set_key_type(draft, type))
		return report(CKR_KEY_TYPE_INCONSISTENT, "the token has no %s keys", type->title);
	draft_set_fields(draft, type, info->fields, type->public_fields);
	return CKR_OK;
}

static void allow_uses(struct draft *draft, unsigned int uses)
{
	bool rsa = schema_shape(draft->list) == SHAPE_RSA_PRIVATE;

	draft_set_bool(draft, CKA_SIGN, uses & KEYWAY_USE_SIGN);
	draft_set_bool(draft, CKA_DERIVE, uses & KEYWAY_USE_AGREE);
	if (uses & KEYWAY_USE_DECRYPT)
		draft_set_bool(draft, rsa ? CKA_DECRYPT : CKA_DECAPSULATE, true);
	draft_set_bool(draft, CKA_UNWRAP, rsa && (uses & KEYWAY_USE_DECRYPT));
}

static CK_RV finish(struct draft *draft, struct attributes template, struct object **object)
{
	return make_draft(draft, template, TEMPLATE_GENERATE) ?: make_object(draft, false, object);
}

/* The token moves its keys to a new master key as a whole, so they must all be under its own. */
static CK_RV check_master(const struct keyway_sealed_info *info)
{
	uint64_t bound;
	CK_RV rv = session_token_master(&bound);

	if (!rv && bound && bound != info->master)
		return report(CKR_KEY_NEEDED,
			      "the key is under master key %016llx, and the token under %016llx",
			      (unsigned long long)info->master, (unsigned long long)bound);
	return rv;
}

CK_RV blob_put(CK_SESSION_HANDLE session, const void *blob, CK_ULONG length, CK_ATTRIBUTE *items,
	       CK_ULONG count)
{
	struct attributes template = { items, count };
	SCOPED_OBJECT *public = NULL;
	SCOPED_OBJECT *sealed = NULL;
	CK_OBJECT_HANDLE handles[MAX_ADDED];
	struct keyway_sealed_info info;
	struct draft draft;
	int err = keyway_sealed_inspect(blob, length, &info) ?:
			  keyway_sealed_check(card_context(), blob, length);
	bool secret = info.type == KEYWAY_KEY_AES;
	CK_RV rv = err ? card_refusal(err, "the key", BYTES(blob, length)) : check_master(&info);

	if (!rv && !secret)
		rv = start_key(&draft, CKO_PUBLIC_KEY, &info) ?: finish(&draft, template, &public);
	if (!rv)
		rv = start_key(&draft, secret ? CKO_SECRET_KEY : CKO_PRIVATE_KEY, &info);
	if (rv)
		return rv;
	draft_set(&draft, CKA_KEYWAY_SEALED, blob, length);
	if (secret)
		draft_set_number(&draft, CKA_VALUE_LEN, kw_aes_blob_key_bytes(length));
	else
		allow_uses(&draft, info.uses);
	return finish(&draft, template, &sealed) ?:
		       session_add(session, (struct object *[]){ sealed, public }, secret ? 1 : 2,
				   handles);
}

CK_RV blob_get(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key, void *blob, CK_ULONG *length)
{
	SCOPED_OBJECT *object = NULL;
	CK_RV rv = session_fetch(session, key, &object);
	struct keyway_field sealed;

	if (rv)
		return rv;
	sealed = attribute_bytes(object->list, CKA_KEYWAY_SEALED);
	if (!sealed.length || sealed.length > KEYWAY_SEALED_MAX)
		return report(CKR_KEY_NOT_WRAPPABLE, "the key is not sealed");
	if (!attribute_true(object->list, CKA_COPYABLE))
		return report(CKR_ACTION_PROHIBITED, "the key may not be copied");
	memcpy(blob, sealed.data, sealed.length);
	*length = sealed.length;
	return CKR_OK;
}
