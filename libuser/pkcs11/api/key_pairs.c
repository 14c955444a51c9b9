// SPDX-License-Identifier: BSD-2-Clause
/* C_GenerateKeyPair. */
#include <errno.h>
#include <string.h>

#include <openssl/rsa.h>

#include "base/card.h"
#include "base/cpu.h"
#include "mech/mechanism.h"
#include "object/key_values.h"
#include "object/make_object.h"
#include "session_objects.h"

#define RSA_EXPONENT "\x01\x00\x01"

struct pair {
	struct draft public, private;
	const struct curve *curve; /* or, for RSA, */
	CK_ULONG bits;

	/* Where the drafts' values are. */
	uint8_t blob[KEYWAY_SEALED_MAX];
	uint8_t point[POINT_MAX_DER];
	uint8_t scalar_and_point[3 * CURVE_MAX_BYTES];
	struct key_fields rsa;
};

static CK_RV choose_rsa(struct pair *pair, struct attributes template)
{
	struct keyway_field e =
		without_leading_zeros(attribute_bytes(template, CKA_PUBLIC_EXPONENT));

	if (!attribute_find(template, CKA_MODULUS_BITS))
		return CKR_TEMPLATE_INCOMPLETE;
	pair->bits = attribute_number(template, CKA_MODULUS_BITS);
	if (pair->bits < KW_RSA_MIN_BITS || pair->bits > KW_RSA_MAX_BITS || pair->bits % 8)
		return CKR_KEY_SIZE_RANGE;
	if (attribute_find(template, CKA_PUBLIC_EXPONENT) &&
	    (e.length != sizeof(RSA_EXPONENT) - 1 || memcmp(e.data, RSA_EXPONENT, e.length)))
		return report(CKR_ATTRIBUTE_VALUE_INVALID,
			      "a new RSA key's exponent must be 65537");
	draft_set_number(&pair->private, CKA_MODULUS_BITS, pair->bits);
	return CKR_OK;
}

static CK_RV choose_curve(struct pair *pair, struct attributes template)
{
	if (!attribute_find(template, CKA_EC_PARAMS))
		return CKR_TEMPLATE_INCOMPLETE;
	pair->curve = curve_of(template);
	if (!pair->curve)
		return CKR_CURVE_NOT_SUPPORTED;
	draft_set(&pair->private, CKA_EC_PARAMS, pair->curve->parameters.data,
		  pair->curve->parameters.length);
	return CKR_OK;
}

static CK_RV start_pair(struct pair *pair, CK_KEY_TYPE type, struct attributes public,
			struct attributes private)
{
	CK_RV rv;

	make_start_key(&pair->public, CKO_PUBLIC_KEY, type);
	make_start_key(&pair->private, CKO_PRIVATE_KEY, type);
	rv = make_draft(&pair->public, public, TEMPLATE_GENERATE);
	if (!rv)
		rv = type == CKK_RSA ? choose_rsa(pair, public) : choose_curve(pair, public);
	return rv ?: make_draft(&pair->private, private, TEMPLATE_GENERATE);
}

/* Sets the public values of both keys. */
static void set_public(struct pair *pair, const struct keyway_field *fields)
{
	struct draft *drafts[] = { &pair->public, &pair->private };

	for (size_t i = 0; i < ARRAY_SIZE(drafts); i++) {
		if (pair->curve) {
			draft_set_point(drafts[i], pair->curve, fields[KEYWAY_EC_POINT].data,
					pair->point);
			continue;
		}
		for (size_t j = KEYWAY_RSA_N; j <= KEYWAY_RSA_E; j++)
			draft_set(drafts[i], rsa_attributes[j], fields[j].data, fields[j].length);
	}
}

static int generate_sealed(struct pair *pair)
{
	enum keyway_key_type type = pair->curve ? pair->curve->type : KEYWAY_KEY_RSA;
	ssize_t length = keyway_sealed_generate(card_context(), type, pair->bits,
						uses_asked(pair->private.list), pair->blob,
						sizeof(pair->blob));
	struct keyway_sealed_info info;
	int err = length < 0 ? length : keyway_sealed_inspect(pair->blob, length, &info);

	if (err)
		return err;
	set_public(pair, info.fields);
	draft_set(&pair->private, CKA_KEYWAY_SEALED, pair->blob, length);
	return 0;
}

static CK_RV generate_plain_ec(struct pair *pair)
{
	size_t size = pair->curve->size;
	struct keyway_field fields[] = {
		[KEYWAY_EC_POINT] = { pair->scalar_and_point + size, 2 * size },
	};
	struct keyway_request request = {
		.operation = KEYWAY_GENERATE,
		.out = pair->scalar_and_point,
		.room = sizeof(pair->scalar_and_point),
	};
	ssize_t result = keyway_key_transient(card_context(), pair->curve->type, NULL, 0,
					      &request.key);

	if (!result) {
		result = keyway_run(&request);
		keyway_key_close(request.key);
	}
	if (result < 0)
		return card_error(result, CKR_FUNCTION_FAILED);
	set_public(pair, fields);
	draft_set(&pair->private, CKA_VALUE, pair->scalar_and_point, size);
	return CKR_OK;
}

/* The card never lets out an RSA key that it has made. */
static CK_RV generate_plain_rsa(struct pair *pair)
{
	EVP_PKEY *key = EVP_PKEY_Q_keygen(software_context(), NULL, "RSA", (size_t)pair->bits);
	bool made = key && !key_fields_from_pkey(key, &pair->rsa);

	EVP_PKEY_free(key);
	if (!made)
		return CKR_FUNCTION_FAILED;
	keyway_count_fallbacks(card_context(), KEYWAY_FALLBACK_UNSUPPORTED, 1);
	set_public(pair, pair->rsa.field);
	for (size_t i = KEYWAY_RSA_D; i < pair->rsa.count; i++)
		draft_set(&pair->private, rsa_attributes[i], pair->rsa.field[i].data,
			  pair->rsa.field[i].length);
	return CKR_OK;
}

/* A session key that will never be let out is sealed too, if there is a master key. */
static CK_RV generate(struct pair *pair)
{
	struct attributes list = pair->private.list;

	if (generated_sealed(list) && uses_asked(list)) {
		int err = generate_sealed(pair);

		if (err != -ENOKEY || attribute_true(list, CKA_TOKEN))
			return card_error(err, CKR_FUNCTION_FAILED);
	}
	return pair->curve ? generate_plain_ec(pair) : generate_plain_rsa(pair);
}

static CK_RV keep_pair(CK_SESSION_HANDLE session, struct pair *pair, CK_MECHANISM_TYPE mechanism,
		       CK_OBJECT_HANDLE *public, CK_OBJECT_HANDLE *private)
{
	struct object *objects[2] = {};
	CK_OBJECT_HANDLE handles[2];
	CK_RV rv;

	make_local(&pair->public, mechanism);
	make_local(&pair->private, mechanism);
	rv = make_object(&pair->public, &objects[0]) ?: make_object(&pair->private, &objects[1]);
	if (!rv)
		rv = keep_add(session, objects, ARRAY_SIZE(objects), handles);
	if (!rv) {
		*public = handles[0];
		*private = handles[1];
	}
	object_put(objects[0]);
	object_put(objects[1]);
	return rv;
}

CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE session, CK_MECHANISM *given, CK_ATTRIBUTE *public_items,
			CK_ULONG public_count, CK_ATTRIBUTE *private_items, CK_ULONG private_count,
			CK_OBJECT_HANDLE *public_handle, CK_OBJECT_HANDLE *private_handle)
{
	struct attributes public = { public_items, public_count };
	struct attributes private = { private_items, private_count };
	const struct mechanism *mechanism;
	struct pair pair = {};
	CK_RV rv = session_check(session) ?:
					    mechanism_find(given, CKF_GENERATE_KEY_PAIR, &mechanism);

	if (rv || !public_handle || !private_handle)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = mechanism_parameter(given, NULL, 0);
	if (!rv)
		rv = start_pair(&pair, mechanism->key_type, public, private);
	if (!rv)
		rv = keep_check(session, pair.public.list, public);
	if (!rv)
		rv = keep_check(session, pair.private.list, private);
	if (!rv)
		rv = generate(&pair);
	if (!rv)
		rv = keep_pair(session, &pair, mechanism->type, public_handle, private_handle);
	explicit_bzero(&pair, sizeof(pair));
	return rv;
}
