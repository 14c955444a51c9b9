// SPDX-License-Identifier: BSD-2-Clause
/* C_GenerateKeyPair. */
#include <errno.h>
#include <string.h>

#include "operations.h"
#include "session_objects.h"

static CK_RV start_pair(struct key_pair *pair, const struct family *family,
			struct attributes public, struct attributes private)
{
	CK_RV rv;

	make_start_key(&pair->public, CKO_PUBLIC_KEY, family->key_type);
	make_start_key(&pair->private, CKO_PRIVATE_KEY, family->key_type);
	rv = make_draft(&pair->public, public, TEMPLATE_GENERATE);
	if (rv)
		return rv;
	pair->type = key_type_of(pair->public.list);
	return family->choose_pair(pair, public) ?:
		       make_draft(&pair->private, private, TEMPLATE_GENERATE);
}

static int generate_sealed(struct key_pair *pair)
{
	const struct kw_key_info *type = pair->type;
	struct blob *blob = &pair->blob;
	struct keyway_sealed_info info;
	int err = card_generate(type, pair->bits, uses_asked(pair->private.list), blob) ?:
			  keyway_sealed_inspect(blob->data, blob->length, &info);

	if (err)
		return err;
	draft_set_fields(&pair->public, type, info.fields, type->public_fields);
	draft_set_fields(&pair->private, type, info.fields, type->public_fields);
	draft_set(&pair->private, CKA_KEYWAY_SEALED, blob->data, blob->length);
	return 0;
}

/* A session key that will never be let out is sealed too, if there is a master key. */
static CK_RV generate(struct key_pair *pair, const struct family *family)
{
	struct attributes list = pair->private.list;
	CK_RV rv;

	if (generated_sealed(list) && uses_asked(list)) {
		int err = generate_sealed(pair);

		if (err != -ENOKEY || attribute_true(list, CKA_TOKEN))
			return card_error(err, CKR_FUNCTION_FAILED);
	}
	rv = family->generate_pair(pair);
	draft_set_fields(&pair->public, pair->type, pair->plain.field, pair->type->public_fields);
	draft_set_fields(&pair->private, pair->type, pair->plain.field, ALL_FIELDS);
	return rv;
}

static CK_RV add_pair(CK_SESSION_HANDLE session, struct key_pair *pair, CK_MECHANISM_TYPE mechanism,
		      CK_OBJECT_HANDLE *handles)
{
	SCOPED_OBJECT *public = NULL;
	SCOPED_OBJECT *private = NULL;
	CK_RV rv;

	make_local(&pair->public, mechanism);
	make_local(&pair->private, mechanism);
	rv = make_object(&pair->public, false, &public) ?:
		     make_object(&pair->private, false, &private);
	return rv ?: session_add(session, (struct object *[]){ public, private }, 2, handles);
}

CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism,
			CK_ATTRIBUTE *public_items, CK_ULONG public_count,
			CK_ATTRIBUTE *private_items, CK_ULONG private_count,
			CK_OBJECT_HANDLE *public_handle, CK_OBJECT_HANDLE *private_handle)
{
	struct attributes public = { public_items, public_count };
	struct attributes private = { private_items, private_count };
	SCOPED_OPERATION *operation = NULL;
	CK_OBJECT_HANDLE handles[2];
	struct key_pair pair = {};
	CK_RV rv = session_check(session, true);

	if (rv || !public_handle || !private_handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = operation_new(session, PURPOSE_GENERATE_PAIR, mechanism, CK_INVALID_HANDLE,
			   &operation);
	if (!rv)
		rv = start_pair(&pair, operation->family, public, private);
	if (!rv)
		rv = session_may_add(session, pair.public.list, public);
	if (!rv)
		rv = session_may_add(session, pair.private.list, private);
	if (!rv)
		rv = generate(&pair, operation->family);
	if (!rv)
		rv = add_pair(session, &pair, mechanism->mechanism, handles);
	explicit_bzero(&pair, sizeof(pair));
	if (!rv) {
		*public_handle = handles[0];
		*private_handle = handles[1];
	}
	return rv;
}
