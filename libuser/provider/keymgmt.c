// SPDX-License-Identifier: BSD-2-Clause
/* The key managers. OpenSSL also gives them the keys that the card lacks, so they take any. */
#include "alg/families.h"
#include "dispatch.h"
#include "generate.h"
#include "legacy/export.h"
#include "shared/offload.h"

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
	if (selection == OSSL_KEYMGMT_SELECT_PUBLIC_KEY && key->algorithm->check_public) {
		enum outcome outcome = key->algorithm->check_public(key, &depth);

		if (outcome != OUTCOME_SOFTWARE)
			return outcome;
	}
	return key->keymgmt->validate(key->software, selection, depth);
}

static const OSSL_PARAM *list(OSSL_FUNC_keymgmt_gettable_params_fn *function,
			      const struct provider *provider)
{
	static const OSSL_PARAM none[] = { OSSL_PARAM_END };

	return function ? function(provider->software_ctx) : none;
}

static const char *operation_name(const struct algorithm *algorithm, int operation)
{
	if (operation == OSSL_OP_SIGNATURE)
		return algorithm->signature_name;
	if (operation == OSSL_OP_KEYEXCH)
		return algorithm->exchange_name;
	return algorithm->kind == KIND_RSA_PSS ? "RSA" : NULL;
}

#define KEYMGMT(software, name) ((software)->keymgmt[name##_algorithm.kind])

/* These calls come with no key to say which kind is meant. */
#define DEFINE_KEYMGMT(name)                                                                   \
	static void *name##_create(void *provider)                                             \
	{                                                                                      \
		return key_new(provider, &name##_algorithm);                                   \
	}                                                                                      \
	static void *name##_gen_init(void *provider, int selection, const OSSL_PARAM params[]) \
	{                                                                                      \
		return generation_new(provider, &name##_algorithm, selection, params);         \
	}                                                                                      \
	static const OSSL_PARAM *name##_gen_settable(void *generation, void *provider)         \
	{                                                                                      \
		return generation_settable(generation, provider, name##_algorithm.kind);       \
	}                                                                                      \
	static const OSSL_PARAM *name##_gettable(void *provider)                               \
	{                                                                                      \
		return list(KEYMGMT(tables_of(provider), name).gettable_params, provider);     \
	}                                                                                      \
	static const OSSL_PARAM *name##_settable(void *provider)                               \
	{                                                                                      \
		return list(KEYMGMT(tables_of(provider), name).settable_params, provider);     \
	}                                                                                      \
	static const OSSL_PARAM *name##_import_types(int selection)                            \
	{                                                                                      \
		return KEYMGMT(software_any(), name).import_types(selection);                  \
	}                                                                                      \
	static const OSSL_PARAM *name##_export_types(int selection)                            \
	{                                                                                      \
		return KEYMGMT(software_any(), name).export_types(selection);                  \
	}                                                                                      \
	static const char *name##_operation_name(int operation)                                \
	{                                                                                      \
		return operation_name(&name##_algorithm, operation);                           \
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

DEFINE_KEYMGMT(rsa);
DEFINE_KEYMGMT(rsa_pss);
DEFINE_KEYMGMT(ec);
DEFINE_KEYMGMT(x25519);
DEFINE_KEYMGMT(dh);
DEFINE_KEYMGMT(ed25519);
DEFINE_KEYMGMT(ml_dsa_44);
DEFINE_KEYMGMT(ml_dsa_65);
DEFINE_KEYMGMT(ml_dsa_87);
DEFINE_KEYMGMT(ml_kem_768);
DEFINE_KEYMGMT(ml_kem_1024);

const OSSL_ALGORITHM keymgmt_algorithms[] = {
	{ "ML-DSA-44", PROPERTIES, ml_dsa_44_functions, "Keyway ML-DSA-44 keys" },
	{ "ML-DSA-65", PROPERTIES, ml_dsa_65_functions, "Keyway ML-DSA-65 keys" },
	{ "ML-DSA-87", PROPERTIES, ml_dsa_87_functions, "Keyway ML-DSA-87 keys" },
	{ "ML-KEM-768", PROPERTIES, ml_kem_768_functions, "Keyway ML-KEM-768 keys" },
	{ "ML-KEM-1024", PROPERTIES, ml_kem_1024_functions, "Keyway ML-KEM-1024 keys" },
	{ "ED25519", PROPERTIES, ed25519_functions, "Keyway ED25519 keys" },
	{ "RSA", PROPERTIES, rsa_functions, "Keyway RSA keys" },
	{ "RSA-PSS", PROPERTIES, rsa_pss_functions, "Keyway RSA-PSS keys" },
	{ "EC", PROPERTIES, ec_functions, "Keyway EC keys" },
	{ "X25519", PROPERTIES, x25519_functions, "Keyway X25519 keys" },
	{ "DH", PROPERTIES, dh_functions, "Keyway DH keys" },
	{},
};
