// SPDX-License-Identifier: BSD-2-Clause
#include "base/card.h"
#include "key_values.h"
#include "make_object.h"

void make_start_key(struct draft *draft, CK_OBJECT_CLASS kind, CK_KEY_TYPE type)
{
	draft_start(draft, (struct attributes){});
	draft_set_number(draft, CKA_CLASS, kind);
	draft_set_number(draft, CKA_KEY_TYPE, type);
}

unsigned int uses_asked(struct attributes list)
{
	unsigned int uses = attribute_true(list, CKA_SIGN) ? KEYWAY_USE_SIGN : 0;

	if (schema_shape(list) == SHAPE_EC_PRIVATE)
		return uses | (attribute_true(list, CKA_DERIVE) ? KEYWAY_USE_AGREE : 0);
	if (attribute_true(list, CKA_DECRYPT) || attribute_true(list, CKA_UNWRAP))
		uses |= KEYWAY_USE_DECRYPT;
	return uses;
}

unsigned int uses_allowed(struct attributes list)
{
	struct keyway_field blob = attribute_bytes(list, CKA_KEYWAY_SEALED);
	struct keyway_sealed_info info;

	/* If the blob is unreadable, using it will say so. */
	if (!blob.length || keyway_sealed_inspect(blob.data, blob.length, &info))
		return KEYWAY_USE_SIGN | KEYWAY_USE_DECRYPT | KEYWAY_USE_AGREE;
	return info.uses;
}

bool secret_size_fits(struct attributes list, size_t size)
{
	if (attribute_number(list, CKA_KEY_TYPE) == CKK_AES)
		return size == 16 || size == 24 || size == 32;
	return size >= 1 && size <= SECRET_MAX_SIZE;
}

bool generated_sealed(struct attributes list)
{
	return attribute_true(list, CKA_SENSITIVE) && !attribute_true(list, CKA_EXTRACTABLE);
}

/*
 * A private key that is asked for no use gets all that it has not been denied. But a sealed RSA
 * key that signs does only that, because decryption can be made to forge signatures.
 */
static void default_private_key(struct draft *draft, bool rsa, enum template_use use)
{
	bool all = !uses_asked(draft->list), sealed;

	draft_default_bool(draft, CKA_PRIVATE, true);
	draft_default_bool(draft, CKA_SENSITIVE, true);
	draft_default_bool(draft, CKA_SIGN, all);
	sealed = attribute_true(draft->list, CKA_TOKEN) ||
		 (use == TEMPLATE_GENERATE && generated_sealed(draft->list));
	if (rsa && sealed && attribute_true(draft->list, CKA_SIGN))
		all = false;
	draft_default_bool(draft, rsa ? CKA_DECRYPT : CKA_DERIVE, all);
	draft_default_bool(draft, CKA_UNWRAP,
			   rsa && all && attribute_true(draft->list, CKA_DECRYPT));
}

/* NSS says nothing of these when it derives a session key, and then reads its value. */
static void default_secret_key(struct draft *draft)
{
	bool token = attribute_true(draft->list, CKA_TOKEN);
	bool aes = attribute_number(draft->list, CKA_KEY_TYPE) == CKK_AES;

	draft_default_bool(draft, CKA_PRIVATE, token);
	draft_default_bool(draft, CKA_SENSITIVE, token);
	draft_default_bool(draft, CKA_EXTRACTABLE,
			   !token && !attribute_true(draft->list, CKA_SENSITIVE));
	draft_default_bool(draft, CKA_ENCRYPT, aes);
	draft_default_bool(draft, CKA_DECRYPT, aes);
}

static void add_defaults(struct draft *draft, enum shape shape, enum template_use use)
{
	if (shape & SHAPE_PRIVATE)
		default_private_key(draft, shape == SHAPE_RSA_PRIVATE, use);
	if (shape == SHAPE_SECRET)
		default_secret_key(draft);
	if (shape & SHAPE_PUBLIC) {
		draft_default_bool(draft, CKA_VERIFY, true);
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

/* A size that the template gave along with the key must be the key's own. */
static CK_RV check_size(struct attributes template, CK_ATTRIBUTE_TYPE type, CK_ULONG size)
{
	if (attribute_find(template, type) && attribute_number(template, type) != size)
		return CKR_TEMPLATE_INCONSISTENT;
	return CKR_OK;
}

static CK_RV check_given_key(struct attributes template, enum shape shape)
{
	size_t size = attribute_bytes(template, CKA_VALUE).length;

	if (shape != SHAPE_SECRET)
		return numbers_check(template) ?:
			       check_size(template, CKA_MODULUS_BITS, modulus_bits(template));
	if (!secret_size_fits(template, size))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	return check_size(template, CKA_VALUE_LEN, size);
}

CK_RV make_draft(struct draft *draft, struct attributes template, enum template_use use)
{
	CK_RV rv = schema_apply(draft, template, use);
	enum shape shape = schema_shape(draft->list);

	if (!rv && use == TEMPLATE_CREATE && (shape & SHAPE_KEY))
		rv = check_given_key(template, shape);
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

static CK_RV seal(struct draft *draft, uint8_t *blob)
{
	struct keyway_field fields[KW_KEY_FIELDS];
	enum keyway_key_type type;
	struct keyway_key *key;
	size_t count = fields_of(draft->list, &type, fields);
	ssize_t length = keyway_key_transient(card_context(), type, fields, count, &key);

	if (!length) {
		length = keyway_seal(key, uses_asked(draft->list), blob, KEYWAY_SEALED_MAX);
		keyway_key_close(key);
	}
	if (length < 0)
		return card_error(length, CKR_ATTRIBUTE_VALUE_INVALID);
	schema_remove_secrets(draft);
	draft_set(draft, CKA_KEYWAY_SEALED, blob, length);
	return CKR_OK;
}

CK_RV make_object(struct draft *draft, struct object **object)
{
	uint8_t blob[KEYWAY_SEALED_MAX], room[POINT_MAX_DER];
	enum shape shape = schema_shape(draft->list);
	const struct curve *curve = curve_of(draft->list);
	struct keyway_field xy = {};
	CK_RV rv = CKR_OK;

	if (curve)
		xy = point_unwrap(curve, attribute_bytes(draft->list, CKA_EC_POINT));
	if (xy.length)
		draft_set_point(draft, curve, xy.data, room);
	if (shape & SHAPE_RSA)
		draft_set_number(draft, CKA_MODULUS_BITS, modulus_bits(draft->list));
	if (shape == SHAPE_SECRET)
		draft_set_number(draft, CKA_VALUE_LEN,
				 attribute_bytes(draft->list, CKA_VALUE).length);
	if ((shape & SHAPE_PRIVATE) && attribute_true(draft->list, CKA_TOKEN) &&
	    !attribute_find(draft->list, CKA_KEYWAY_SEALED))
		rv = seal(draft, blob);
	return rv ?: object_new(draft->list, object);
}
