// SPDX-License-Identifier: BSD-2-Clause
/* The key managers. OpenSSL also gives them the keys that the card lacks, so they take any. */
#include "generate.h"
#include "legacy/export.h"
#include "shared/offload.h"
#include "shared/values.h"

static void destroy(void *key)
{
	key_put(key);
}

static void *duplicate(const void *key, int selection)
{
	return key_dup(key, selection);
}

/* The reference comes from our decoders. */
static void *load(const void *reference, size_t size)
{
	struct key *key = NULL;

	if (size == sizeof(struct key *))
		key_hold(&key, *(struct key *const *)reference);
	return key;
}

static int has(const void *keydata, int selection)
{
	const struct key *key = keydata;

	if (!key)
		return 0;
	if (key->blob)
		selection &= ~OSSL_KEYMGMT_SELECT_PRIVATE_KEY;
	return key->keymgmt->has(key->software, selection);
}

static int match(const void *keydata, const void *other, int selection)
{
	const struct key *key = keydata;

	return key->keymgmt->match(key->software, ((const struct key *)other)->software, selection);
}

static int import_key(void *key, int selection, const OSSL_PARAM params[])
{
	return key && key_import(key, selection, params);
}

/* Refusing also makes OpenSSL come to us to sign, whichever provider it prefers. */
static int export_key(void *keydata, int selection, OSSL_CALLBACK *callback, void *argument)
{
	struct key *key = keydata;

	if (!key)
		return 0;
	if (legacy_note_importer(key, callback))
		return 0;
	if (key->blob && selection == OSSL_KEYMGMT_SELECT_ALL && legacy_is_importer(key, callback))
		return legacy_export(key, callback, argument);
	if (key->blob && (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		return provider_error(key->provider, REASON_SEALED_FOR_GOOD, NULL);
	return key->keymgmt->export_key(key->software, selection, callback, argument);
}

static int get_params(void *keydata, OSSL_PARAM params[])
{
	struct key *key = keydata;

	return key && key->keymgmt->get_params(key->software, params);
}

static int set_params(void *key, const OSSL_PARAM params[])
{
	return key && key_set_params(key, params);
}

/* Whether the default provider's check would raise the value to the power q. */
static bool dh_check_is_costly(struct key *key, int depth)
{
	struct key_shape shape = values_shape(key);

	if (shape.named && (depth == OSSL_KEYMGMT_VALIDATE_QUICK_CHECK ||
			    named_dh_check_is_quick(key->provider->core_version)))
		return false;
	return shape.order_bits;
}

static int validate_public(struct key *key, int depth)
{
	uint8_t buffer[KEY_MAX_BYTES];

	/*
	 * With a cofactor of 1, the quick check that the point is on the curve is a full one. The
	 * card repeats it when it agrees or verifies.
	 */
	if (key->kind == KIND_EC && values_shape(key).type)
		depth = OSSL_KEYMGMT_VALIDATE_QUICK_CHECK;

	if (key->kind == KIND_DH && dh_check_is_costly(key, depth)) {
		struct keyway_field value = values_public(key, buffer);
		struct keyway_request request = {
			.operation = KEYWAY_CHECK,
			.in = value.data,
			.length = value.length,
		};
		enum outcome outcome = value.length ? offload(key, PART_GROUP, &request) :
						      OUTCOME_SOFTWARE;

		if (outcome != OUTCOME_SOFTWARE)
			return outcome;
	}
	return key->keymgmt->validate(key->software, OSSL_KEYMGMT_SELECT_PUBLIC_KEY, depth);
}

static int validate(const void *keydata, int selection, int depth)
{
	struct keyway_request request = { .operation = KEYWAY_CHECK };
	struct key *key = (struct key *)keydata;

	if (!key)
		return 0;
	if (key->blob && (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY)) {
		if (!offload(key, PART_PRIVATE, &request))
			return 0;
		selection &= ~OSSL_KEYMGMT_SELECT_PRIVATE_KEY;
	}
	if (selection == OSSL_KEYMGMT_SELECT_PUBLIC_KEY)
		return validate_public(key, depth);
	return key->keymgmt->validate(key->software, selection, depth);
}

static const OSSL_PARAM *list(OSSL_FUNC_keymgmt_gettable_params_fn *function,
			      const struct provider *provider)
{
	static const OSSL_PARAM none[] = { OSSL_PARAM_END };

	return function ? function(provider->software_ctx) : none;
}

static const char *operation_name(enum key_kind kind, int operation)
{
	if (operation == OSSL_OP_KEYEXCH && kind == KIND_EC)
		return "ECDH";
	if (operation == OSSL_OP_SIGNATURE && kind == KIND_EC)
		return "ECDSA";
	return kind == KIND_RSA_PSS ? "RSA" : NULL;
}

/* These calls come with no key to say which kind is meant. */
#define DEFINE_KEYMGMT(name, kind)                                                             \
	static void *name##_create(void *provider)                                             \
	{                                                                                      \
		return key_new(provider, kind);                                                \
	}                                                                                      \
	static void *name##_gen_init(void *provider, int selection, const OSSL_PARAM params[]) \
	{                                                                                      \
		return generation_new(provider, kind, selection, params);                      \
	}                                                                                      \
	static const OSSL_PARAM *name##_gen_settable(void *generation, void *provider)         \
	{                                                                                      \
		return generation_settable(generation, provider, kind);                        \
	}                                                                                      \
	static const OSSL_PARAM *name##_gettable(void *provider)                               \
	{                                                                                      \
		return list(tables_of(provider)->keymgmt[kind].gettable_params, provider);     \
	}                                                                                      \
	static const OSSL_PARAM *name##_settable(void *provider)                               \
	{                                                                                      \
		return list(tables_of(provider)->keymgmt[kind].settable_params, provider);     \
	}                                                                                      \
	static const OSSL_PARAM *name##_import_types(int selection)                            \
	{                                                                                      \
		return software_any()->keymgmt[kind].import_types(selection);                  \
	}                                                                                      \
	static const OSSL_PARAM *name##_export_types(int selection)                            \
	{                                                                                      \
		return software_any()->keymgmt[kind].export_types(selection);                  \
	}                                                                                      \
	static const char *name##_operation_name(int operation)                                \
	{                                                                                      \
		return operation_name(kind, operation);                                        \
	}                                                                                      \
	static const OSSL_DISPATCH name##_functions[] = {                                      \
		DISPATCH(KEYMGMT_NEW, name##_create),                                          \
		DISPATCH(KEYMGMT_FREE, destroy),                                               \
		DISPATCH(KEYMGMT_DUP, duplicate),                                              \
		DISPATCH(KEYMGMT_LOAD, load),                                                  \
		DISPATCH(KEYMGMT_HAS, has),                                                    \
		DISPATCH(KEYMGMT_MATCH, match),                                                \
		DISPATCH(KEYMGMT_VALIDATE, validate),                                          \
		DISPATCH(KEYMGMT_IMPORT, import_key),                                          \
		DISPATCH(KEYMGMT_IMPORT_TYPES, name##_import_types),                           \
		DISPATCH(KEYMGMT_EXPORT, export_key),                                          \
		DISPATCH(KEYMGMT_EXPORT_TYPES, name##_export_types),                           \
		DISPATCH(KEYMGMT_GET_PARAMS, get_params),                                      \
		DISPATCH(KEYMGMT_GETTABLE_PARAMS, name##_gettable),                            \
		DISPATCH(KEYMGMT_SET_PARAMS, set_params),                                      \
		DISPATCH(KEYMGMT_SETTABLE_PARAMS, name##_settable),                            \
		DISPATCH(KEYMGMT_GEN_INIT, name##_gen_init),                                   \
		DISPATCH(KEYMGMT_GEN_SET_TEMPLATE, generation_set_template),                   \
		DISPATCH(KEYMGMT_GEN_SET_PARAMS, generation_set_params),                       \
		DISPATCH(KEYMGMT_GEN_SETTABLE_PARAMS, name##_gen_settable),                    \
		DISPATCH(KEYMGMT_GEN, generate),                                               \
		DISPATCH(KEYMGMT_GEN_CLEANUP, generation_free),                                \
		DISPATCH(KEYMGMT_QUERY_OPERATION_NAME, name##_operation_name),                 \
		{},                                                                            \
	}

DEFINE_KEYMGMT(rsa, KIND_RSA);
DEFINE_KEYMGMT(rsa_pss, KIND_RSA_PSS);
DEFINE_KEYMGMT(ec, KIND_EC);
DEFINE_KEYMGMT(x25519, KIND_X25519);
DEFINE_KEYMGMT(dh, KIND_DH);

const OSSL_ALGORITHM keymgmt_algorithms[] = {
	{ "RSA", PROPERTIES, rsa_functions, "Keyway RSA keys" },
	{ "RSA-PSS", PROPERTIES, rsa_pss_functions, "Keyway RSA-PSS keys" },
	{ "EC", PROPERTIES, ec_functions, "Keyway EC keys" },
	{ "X25519", PROPERTIES, x25519_functions, "Keyway X25519 keys" },
	{ "DH", PROPERTIES, dh_functions, "Keyway DH keys" },
	{},
};
