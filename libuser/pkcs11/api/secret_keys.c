// SPDX-License-Identifier: BSD-2-Clause
/* The calls that generate, derive, encapsulate, wrap and unwrap secret keys. */
#include <errno.h>
#include <string.h>

#include "operations.h"
#include "session_objects.h"

static CK_RV start_secret(CK_SESSION_HANDLE session, struct draft *draft, CK_KEY_TYPE type,
			  struct attributes template)
{
	make_start_key(draft, CKO_SECRET_KEY, type);
	return make_draft(draft, template, TEMPLATE_GENERATE) ?:
		       session_may_add(session, draft->list, template);
}

/* Where the mechanism leaves the type to the template. */
static CK_RV start_any_secret(CK_SESSION_HANDLE session, struct draft *draft,
			      struct attributes template)
{
	CK_KEY_TYPE type = CKK_GENERIC_SECRET;
	CK_RV rv = template_check(template);

	if (!rv && attribute_find(template, CKA_KEY_TYPE))
		type = attribute_number(template, CKA_KEY_TYPE);
	return rv ?: start_secret(session, draft, type, template);
}

/* Has a card make the key, if it should and one can. Otherwise the blob stays empty. */
static CK_RV generate_sealed(struct draft *draft, size_t size, struct blob *blob)
{
	bool on_token = attribute_true(draft->list, CKA_TOKEN);
	uint64_t master = 0;
	CK_RV rv = on_token ? session_token_master(&master) : CKR_OK;
	int err;

	if (rv || (on_token && !master))
		return rv;
	err = card_generate(kw_key_info(KW_KEY_AES), 8 * size, KEYWAY_USE_CIPHER, blob);
	if (!err)
		draft_set(draft, CKA_KEYWAY_SEALED, blob->data, blob->length);
	return on_token && err != -EOPNOTSUPP ? card_error(err, CKR_FUNCTION_FAILED) : CKR_OK;
}

CK_RV C_GenerateKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_ATTRIBUTE *items,
		    CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	SCOPED_OPERATION *operation = NULL;
	uint8_t secret[SECRET_MAX_SIZE];
	struct blob blob = {};
	struct draft draft;
	CK_ULONG size;
	CK_RV rv = session_check(session, handle) ?:
			   operation_new(session, PURPOSE_GENERATE, mechanism, CK_INVALID_HANDLE,
					 &operation);

	if (!rv)
		rv = start_secret(session, &draft, operation->family->key_type, template);
	if (rv || !attribute_find(template, CKA_VALUE_LEN))
		return rv ?: CKR_TEMPLATE_INCOMPLETE;
	size = attribute_number(template, CKA_VALUE_LEN);
	if (!secret_size_fits(draft.list, size))
		return CKR_ATTRIBUTE_VALUE_INVALID;

	make_local(&draft, mechanism->mechanism);
	rv = is_aes_key_to_seal(draft.list) ? generate_sealed(&draft, size, &blob) : CKR_OK;
	if (rv || blob.length)
		return rv ?: session_add_draft(session, &draft, handle);
	draft_set(&draft, CKA_VALUE, secret, size);
	rv = random_bytes(secret, size) ?: session_add_draft(session, &draft, handle);
	explicit_bzero(secret, size);
	return rv;
}

/* Starts a key that is to come from a shared secret, and gives its size. */
static CK_RV start_shared(CK_SESSION_HANDLE session, const struct operation *operation,
			  struct attributes template, struct draft *draft, CK_ULONG *size)
{
	CK_RV rv = start_any_secret(session, draft, template);

	if (rv)
		return rv;
	*size = attribute_number(draft->list, CKA_VALUE_LEN) ?: operation->size;
	if ((*size > operation->size && !operation->kdf) || !secret_size_fits(draft->list, *size))
		return attribute_find(template, CKA_VALUE_LEN) ? CKR_TEMPLATE_INCONSISTENT :
								 CKR_TEMPLATE_INCOMPLETE;
	return CKR_OK;
}

/* The standard shortens a secret at its leading end. */
static CK_RV add_shared(CK_SESSION_HANDLE session, struct draft *draft, struct keyway_field secret,
			size_t size, CK_OBJECT_HANDLE *handle)
{
	draft_set(draft, CKA_VALUE, (const uint8_t *)secret.data + secret.length - size, size);
	return session_add_draft(session, draft, handle);
}

static CK_RV derive(CK_SESSION_HANDLE session, struct operation *operation,
		    struct attributes template, CK_OBJECT_HANDLE *handle)
{
	uint8_t agreed[KW_MAX_CURVE_BYTES], hashed[SECRET_MAX_SIZE];
	struct keyway_field secret = BYTES(agreed, operation->size);
	struct attributes base = operation->key->list;
	struct draft draft;
	CK_ULONG size;
	CK_RV rv = start_shared(session, operation, template, &draft, &size);

	if (rv)
		return rv;
	make_unseen(&draft, attribute_true(base, CKA_ALWAYS_SENSITIVE),
		    attribute_true(base, CKA_NEVER_EXTRACTABLE));
	rv = card_error(keyway_agree(operation->card_key, operation->input.data,
				     operation->input.length, agreed, sizeof(agreed)),
			CKR_MECHANISM_PARAM_INVALID);
	if (!rv && operation->kdf) {
		rv = derive_x963(operation->kdf, secret, buffer_contents(&operation->extra), hashed,
				 size);
		secret = BYTES(hashed, size);
	}
	if (!rv)
		rv = add_shared(session, &draft, secret, size, handle);
	explicit_bzero(agreed, sizeof(agreed));
	explicit_bzero(hashed, size);
	return rv;
}

CK_RV C_DeriveKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE base,
		  CK_ATTRIBUTE *items, CK_ULONG count, CK_OBJECT_HANDLE *handle)
{
	SCOPED_OPERATION *operation = NULL;
	CK_RV rv = session_check(session, handle) ?:
			   operation_new(session, PURPOSE_DERIVE, mechanism, base, &operation);

	return rv ?: derive(session, operation, (struct attributes){ items, count }, handle);
}

CK_RV C_EncapsulateKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
		       CK_ATTRIBUTE *items, CK_ULONG count, CK_BYTE *ciphertext, CK_ULONG *room,
		       CK_OBJECT_HANDLE *handle)
{
	SCOPED_OPERATION *operation = NULL;
	uint8_t both[KW_MAX_PUBLIC_BYTES];
	struct draft draft;
	CK_ULONG size;
	CK_RV rv = session_check(session, room && (handle || !ciphertext)) ?:
			   operation_new(session, PURPOSE_ENCAPSULATE, mechanism, key, &operation);

	if (rv || !room || !output_fits(ciphertext, room, operation->most_input, &rv))
		return rv;
	rv = start_shared(session, operation, (struct attributes){ items, count }, &draft, &size) ?:
		     card_error(keyway_encapsulate(operation->card_key, both, sizeof(both)),
				CKR_FUNCTION_FAILED);
	if (!rv) {
		memcpy(ciphertext, both + operation->size, *room);
		rv = add_shared(session, &draft, BYTES(both, operation->size), size, handle);
	}
	explicit_bzero(both, operation->size);
	return rv;
}

CK_RV C_DecapsulateKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
		       CK_ATTRIBUTE *items, CK_ULONG count, CK_BYTE *ciphertext, CK_ULONG length,
		       CK_OBJECT_HANDLE *handle)
{
	SCOPED_OPERATION *operation = NULL;
	uint8_t secret[KW_MAX_CURVE_BYTES];
	struct draft draft;
	CK_ULONG size;
	CK_RV rv = session_check(session, ciphertext && handle) ?:
			   operation_new(session, PURPOSE_DECAPSULATE, mechanism, key, &operation);

	if (rv || length != operation->most_input)
		return rv ?: CKR_WRAPPED_KEY_LEN_RANGE;
	rv = start_shared(session, operation, (struct attributes){ items, count }, &draft, &size) ?:
		     card_error(keyway_decapsulate(operation->card_key, ciphertext, length, secret,
						   sizeof(secret)),
				CKR_WRAPPED_KEY_INVALID);
	if (!rv)
		rv = add_shared(session, &draft, BYTES(secret, operation->size), size, handle);
	explicit_bzero(secret, sizeof(secret));
	return rv;
}

static CK_RV wrap(struct operation *operation, const struct object *key, CK_BYTE *out,
		  CK_ULONG *room)
{
	struct keyway_field secret = attribute_bytes(key->list, CKA_VALUE);
	struct call call = output_call(STEP_WHOLE, secret.data, secret.length, out, room);
	CK_RV rv;

	if (!(key->shape & SHAPE_KEY))
		return CKR_KEY_HANDLE_INVALID;
	if (!(key->shape & SHAPE_PUBLIC) && !attribute_true(key->list, CKA_EXTRACTABLE))
		return CKR_KEY_UNEXTRACTABLE;
	if (key->shape != SHAPE_SECRET || (attribute_true(key->list, CKA_WRAP_WITH_TRUSTED) &&
					   !attribute_true(operation->key->list, CKA_TRUSTED)))
		return CKR_KEY_NOT_WRAPPABLE;
	if (object_is_locked(key))
		return CKR_USER_NOT_LOGGED_IN;
	rv = operation_work(operation, &call);
	return rv == CKR_DATA_LEN_RANGE ? CKR_KEY_SIZE_RANGE : rv;
}

CK_RV C_WrapKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE wrapper,
		CK_OBJECT_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	SCOPED_OPERATION *operation = NULL;
	SCOPED_OBJECT *key = NULL;
	CK_RV rv = session_check(session, room) ?:
			   operation_new(session, PURPOSE_WRAP, mechanism, wrapper, &operation);

	if (!rv)
		rv = session_fetch(session, handle, &key) ?: wrap(operation, key, out, room);
	return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_KEY_HANDLE_INVALID : rv;
}

/*
 * Bad PKCS #1 padding gives a made-up secret of any size. Refusing that would tell the sender that
 * the padding was most likely bad, so a secret of the wrong size is hashed to the right one.
 */
static CK_RV hide_size(struct attributes list, CK_ULONG asked, uint8_t *secret, CK_ULONG *size)
{
	CK_ULONG wanted = asked ?: secret_size_fits(list, *size) ? *size : SHA256_SIZE;
	uint8_t seed[SHA256_SIZE], made_up[SECRET_MAX_SIZE];
	CK_RV rv = CKR_TEMPLATE_INCONSISTENT;

	if (secret_size_fits(list, wanted))
		rv = sha256(BYTES(secret, *size), BYTES_OF(wanted), seed) ?:
			     derive_x963(KEYWAY_HASH_SHA256, BYTES_OF(seed), BYTES("", 0), made_up,
					 wanted);
	if (!rv && *size != wanted)
		memcpy(secret, made_up, wanted);
	*size = wanted;
	explicit_bzero(seed, sizeof(seed));
	explicit_bzero(made_up, sizeof(made_up));
	return rv;
}

static CK_RV unwrap(CK_SESSION_HANDLE session, struct operation *operation,
		    struct keyway_field wrapped, struct attributes template,
		    CK_OBJECT_HANDLE *handle)
{
	uint8_t secret[SECRET_MAX_SIZE];
	CK_ULONG size = sizeof(secret), asked;
	struct call call = output_call(STEP_WHOLE, wrapped.data, wrapped.length, secret, &size);
	struct draft draft;
	CK_RV rv = start_any_secret(session, &draft, template);

	if (rv)
		return rv;
	asked = attribute_number(draft.list, CKA_VALUE_LEN);
	rv = operation_work(operation, &call);
	if (rv == CKR_ENCRYPTED_DATA_LEN_RANGE || rv == CKR_BUFFER_TOO_SMALL)
		return CKR_WRAPPED_KEY_LEN_RANGE;
	if (!rv && operation->mechanism->scheme == KEYWAY_PADDING_PKCS1)
		rv = hide_size(draft.list, asked, secret, &size);
	if (rv == CKR_ENCRYPTED_DATA_INVALID ||
	    (!rv && ((asked && asked != size) || !secret_size_fits(draft.list, size))))
		rv = CKR_WRAPPED_KEY_INVALID;
	if (!rv) {
		draft_set(&draft, CKA_VALUE, secret, size);
		rv = session_add_draft(session, &draft, handle);
	}
	explicit_bzero(secret, sizeof(secret));
	return rv;
}

CK_RV C_UnwrapKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE unwrapper,
		  CK_BYTE *wrapped, CK_ULONG length, CK_ATTRIBUTE *items, CK_ULONG count,
		  CK_OBJECT_HANDLE *handle)
{
	struct attributes template = { items, count };
	SCOPED_OPERATION *operation = NULL;
	CK_RV rv = session_check(session, wrapped && handle) ?:
			   operation_new(session, PURPOSE_UNWRAP, mechanism, unwrapper, &operation);

	return rv ?: unwrap(session, operation, BYTES(wrapped, length), template, handle);
}
