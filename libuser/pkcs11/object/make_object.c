// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "make_object.h"

void make_start_key(struct draft *draft, CK_OBJECT_CLASS kind, CK_KEY_TYPE type)
{
	draft_start(draft, EMPTY_LIST);
	draft_set_number(draft, CKA_CLASS, kind);
	draft_set_number(draft, CKA_KEY_TYPE, type);
}

static unsigned int uses_possible(struct attributes list)
{
	const struct kw_key_info *type = key_type_of(list);

	return type ? type->uses : 0;
}

unsigned int uses_asked(struct attributes list)
{
	unsigned int uses = KEYWAY_USE_CIPHER;

	if (attribute_true(list, CKA_SIGN))
		uses |= KEYWAY_USE_SIGN;
	if (attribute_true(list, CKA_DERIVE))
		uses |= KEYWAY_USE_AGREE;
	if (attribute_true(list, CKA_DECRYPT) || attribute_true(list, CKA_UNWRAP) ||
	    attribute_true(list, CKA_DECAPSULATE))
		uses |= KEYWAY_USE_DECRYPT;
	return uses & uses_possible(list);
}

unsigned int uses_allowed(struct attributes list)
{
	struct keyway_field blob = attribute_bytes(list, CKA_KEYWAY_SEALED);
	struct keyway_sealed_info info;

	/* If the blob is unreadable, using it will say so. */
	if (!blob.length || keyway_sealed_inspect(blob.data, blob.length, &info))
		return ~0U;
	return info.uses;
}

bool generated_sealed(struct attributes list)
{
	return attribute_true(list, CKA_SENSITIVE) && !attribute_true(list, CKA_EXTRACTABLE);
}

/*
 * A private key that is asked for no use gets all that it has not been denied. But a sealed RSA
 * key that signs does only that, because decryption can be made to forge signatures.
 */
static void default_private_key(struct draft *draft, enum template_use use)
{
	unsigned int uses = uses_asked(draft->list) ? 0 : uses_possible(draft->list);
	bool sealed;

	draft_default_bool(draft, CKA_PRIVATE, true);
	draft_default_bool(draft, CKA_SENSITIVE, true);
	draft_default_bool(draft, CKA_SIGN, uses & KEYWAY_USE_SIGN);
	sealed = attribute_true(draft->list, CKA_TOKEN) ||
		 (use == TEMPLATE_GENERATE && generated_sealed(draft->list));
	if (sealed && attribute_true(draft->list, CKA_SIGN))
		uses &= ~KEYWAY_USE_DECRYPT;
	draft_default_bool(draft, CKA_DERIVE, uses & KEYWAY_USE_AGREE);
	if (schema_shape(draft->list) == SHAPE_ML_PRIVATE) {
		draft_default_bool(draft, CKA_DECAPSULATE, uses & KEYWAY_USE_DECRYPT);
		return;
	}
	draft_default_bool(draft, CKA_DECRYPT, uses & KEYWAY_USE_DECRYPT);
	draft_default_bool(draft, CKA_UNWRAP,
			   (uses & KEYWAY_USE_DECRYPT) && attribute_true(draft->list, CKA_DECRYPT));
}

/* NSS says nothing of these when it derives a session key, and then reads its value. */
static void default_secret_key(struct draft *draft)
{
	bool token = attribute_true(draft->list, CKA_TOKEN);
	CK_KEY_TYPE type = attribute_number(draft->list, CKA_KEY_TYPE);

	draft_default_bool(draft, CKA_PRIVATE, token);
	draft_default_bool(draft, CKA_SENSITIVE, token);
	draft_default_bool(draft, CKA_EXTRACTABLE,
			   !token && !attribute_true(draft->list, CKA_SENSITIVE));
	draft_default_bool(draft, CKA_ENCRYPT, type == CKK_AES);
	draft_default_bool(draft, CKA_DECRYPT, type == CKK_AES);
	draft_default_bool(draft, CKA_SIGN, schema_is_hmac_key(type));
	draft_default_bool(draft, CKA_VERIFY, schema_is_hmac_key(type));
}

static void add_defaults(struct draft *draft, enum shape shape, enum template_use use)
{
	if (shape & SHAPE_PRIVATE)
		default_private_key(draft, use);
	if (shape == SHAPE_SECRET)
		default_secret_key(draft);
	if (shape & SHAPE_PUBLIC) {
		unsigned int uses = uses_possible(draft->list);

		if (shape == SHAPE_ML_PUBLIC)
			draft_default_bool(draft, CKA_ENCAPSULATE, uses & KEYWAY_USE_DECRYPT);
		draft_default_bool(draft, CKA_VERIFY, uses & KEYWAY_USE_SIGN);
		draft_default_bool(draft, CKA_ENCRYPT, shape == SHAPE_RSA_PUBLIC);
		draft_default_bool(draft, CKA_WRAP, shape == SHAPE_RSA_PUBLIC);
	}
	schema_add_defaults(draft);
}

static CK_RV prepare_for_sealing(struct draft *draft, struct attributes template)
{
	if (attribute_true(template, CKA_EXTRACTABLE) ||
	    (attribute_find(template, CKA_SENSITIVE) && !attribute_true(template, CKA_SENSITIVE)))
		return report(
			CKR_TEMPLATE_INCONSISTENT,
			"a private key on the token is sealed, so it must be sensitive and unextractable");
	if (!uses_asked(draft->list) && !attribute_find(draft->list, CKA_KEYWAY_SEALED))
		return report(CKR_TEMPLATE_INCONSISTENT, "a sealed key must be allowed some use");
	draft_set_bool(draft, CKA_SENSITIVE, true);
	draft_set_bool(draft, CKA_EXTRACTABLE, false);
	return CKR_OK;
}

CK_RV make_draft(struct draft *draft, struct attributes template, enum template_use use)
{
	CK_RV rv = schema_apply(draft, template, use);
	enum shape shape = schema_shape(draft->list);

	if (!rv && use == TEMPLATE_CREATE && (shape & SHAPE_KEY))
		rv = key_values_check(template);
	if (rv)
		return rv;
	add_defaults(draft, shape, use);
	if (!(shape & SHAPE_PRIVATE))
		return CKR_OK;
	if (uses_asked(draft->list) & ~uses_allowed(draft->list))
		return CKR_ATTRIBUTE_READ_ONLY;
	return attribute_true(draft->list, CKA_TOKEN) ? prepare_for_sealing(draft, template) :
							CKR_OK;
}

void make_unseen(struct draft *draft, bool always_sensitive, bool never_extractable)
{
	draft_set_bool(draft, CKA_ALWAYS_SENSITIVE,
		       always_sensitive && attribute_true(draft->list, CKA_SENSITIVE));
	draft_set_bool(draft, CKA_NEVER_EXTRACTABLE,
		       never_extractable && !attribute_true(draft->list, CKA_EXTRACTABLE));
}

void make_local(struct draft *draft, CK_MECHANISM_TYPE mechanism)
{
	draft_set_bool(draft, CKA_LOCAL, true);
	draft_set_number(draft, CKA_KEY_GEN_MECHANISM, mechanism);
	if (!(schema_shape(draft->list) & SHAPE_PUBLIC))
		make_unseen(draft, true, true);
}

int make_blob(struct attributes list, struct blob *blob)
{
	const struct kw_key_info *type = key_type_of(list);
	struct keyway_field fields[KW_KEY_FIELDS];
	struct keyway_key *key;
	int err;

	fields_of(list, type, fields);
	err = keyway_key_transient(card_context(), type->type, fields, type->fields, &key);
	if (err)
		return err;
	err = blob_made(blob, keyway_seal(key, uses_asked(list), blob->data, sizeof(blob->data)));
	keyway_key_close(key);
	return err;
}

CK_RV make_sealed(struct attributes list, const struct blob *blob, struct object **object)
{
	struct draft sealed;

	schema_copy_without_secrets(&sealed, list);
	draft_set(&sealed, CKA_KEYWAY_SEALED, blob->data, blob->length);
	return object_new(sealed.list, object);
}

bool is_aes_key_to_seal(struct attributes list)
{
	return attribute_number(list, CKA_KEY_TYPE) == CKK_AES && generated_sealed(list) &&
	       !attribute_find(list, CKA_KEYWAY_SEALED);
}

/* make_draft() has seen that a private key has some use, and so that it has a type. */
CK_RV make_object(struct draft *draft, bool token_is_bound, struct object **object)
{
	struct blob blob;
	bool private;
	int err;

	draft_complete_key(draft);
	private = (schema_shape(draft->list) & SHAPE_PRIVATE) &&
		  !attribute_find(draft->list, CKA_KEYWAY_SEALED);
	if (!attribute_true(draft->list, CKA_TOKEN) ||
	    !(private || (token_is_bound && is_aes_key_to_seal(draft->list))))
		return object_new(draft->list, object);

	err = make_blob(draft->list, &blob);
	/* An older card cannot seal AES, and a host may forbid it. The token key still guards it. */
	if ((err == -EOPNOTSUPP || err == -EPERM) && !private)
		return object_new(draft->list, object);
	if (err == -EPERM)
		return report(CKR_ACTION_PROHIBITED, "the host forbids importing keys");
	return err ? card_error(err, CKR_ATTRIBUTE_VALUE_INVALID) :
		     make_sealed(draft->list, &blob, object);
}
