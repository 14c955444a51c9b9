/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The default provider's functions. They are part of libcrypto, and a process can hold several
 * copies of that, so there is a set for each.
 */
#ifndef KEYWAY_PROVIDER_SOFTWARE_H
#define KEYWAY_PROVIDER_SOFTWARE_H

#include "instance.h"

struct software_keymgmt {
	OSSL_FUNC_keymgmt_new_fn *create;
	OSSL_FUNC_keymgmt_free_fn *destroy;
	OSSL_FUNC_keymgmt_dup_fn *dup;
	OSSL_FUNC_keymgmt_has_fn *has;
	OSSL_FUNC_keymgmt_match_fn *match;
	OSSL_FUNC_keymgmt_validate_fn *validate;
	OSSL_FUNC_keymgmt_import_fn *import_key;
	OSSL_FUNC_keymgmt_import_types_fn *import_types;
	OSSL_FUNC_keymgmt_export_fn *export_key;
	OSSL_FUNC_keymgmt_export_types_fn *export_types;
	OSSL_FUNC_keymgmt_get_params_fn *get_params;
	OSSL_FUNC_keymgmt_gettable_params_fn *gettable_params;
	OSSL_FUNC_keymgmt_gen_init_fn *gen_init;
	OSSL_FUNC_keymgmt_gen_set_params_fn *gen_set_params;
	OSSL_FUNC_keymgmt_gen_settable_params_fn *gen_settable_params;
	OSSL_FUNC_keymgmt_gen_fn *gen;
	OSSL_FUNC_keymgmt_gen_cleanup_fn *gen_cleanup;
	/* Not every kind of key has these. */
	OSSL_FUNC_keymgmt_load_fn *load;
	OSSL_FUNC_keymgmt_set_params_fn *set_params;
	OSSL_FUNC_keymgmt_settable_params_fn *settable_params;
	OSSL_FUNC_keymgmt_gen_set_template_fn *gen_set_template;
};

/* What every operation has, under numbers of its own. Any but destroy may be NULL. */
struct software_operation {
	const OSSL_DISPATCH *table; /* for the rest */
	OSSL_FUNC_signature_freectx_fn *destroy;
	OSSL_FUNC_signature_dupctx_fn *dup;
	OSSL_FUNC_signature_get_ctx_params_fn *get_params;
	OSSL_FUNC_signature_gettable_ctx_params_fn *gettable_params;
	OSSL_FUNC_signature_set_ctx_params_fn *set_params;
	OSSL_FUNC_signature_settable_ctx_params_fn *settable_params;
};

enum key_kind {
	KIND_RSA,
	KIND_RSA_PSS,
	KIND_EC,
	KIND_X25519,
	KIND_DH,
	KIND_ED25519,
	/* OpenSSL has these from 3.5. */
	KIND_ML_DSA_44,
	KIND_ML_DSA_65,
	KIND_ML_DSA_87,
	KIND_ML_KEM_768,
	KIND_ML_KEM_1024,
	KINDS,
};

struct software {
	struct software_keymgmt keymgmt[KINDS];
	struct software_operation rsa, ecdsa, cipher, kem, ecdh, x25519, dh;
	struct software_operation ed25519, ml_dsa_44, ml_dsa_65, ml_dsa_87, ml_kem_768, ml_kem_1024;
	size_t has_post_quantum; /* as wide as the rest, since sets are compared byte by byte */
	const OSSL_DISPATCH *dh_group_decoder;
	const OSSL_ALGORITHM *encoders;
	OSSL_FUNC_provider_get_capabilities_fn *get_capabilities;
};

/*
 * Takes the default provider's own table and context. Returns NULL if an algorithm is missing.
 * The set is never freed, since a key may be freed after its provider.
 */
const struct software *software_get(const OSSL_DISPATCH *provider, void *context);
void software_put(const struct software *software);

/* For a caller that has the provider as a bare context. */
static inline const struct software *tables_of(const struct provider *provider)
{
	return provider->software;
}

/* A set that is in use, for the few calls that OpenSSL makes with no context. */
const struct software *software_any(void);

/* By the first of its names, and the end of its properties. NULL if there is none. */
const OSSL_DISPATCH *software_algorithm(const OSSL_ALGORITHM *algorithms, const char *name,
					const char *properties);

/* NULL if there is no table, or it has none of that number. */
void *software_function(const OSSL_DISPATCH *table, int id);
#define FUNCTION(table, id) software_function(table, OSSL_FUNC_##id)

#endif /* KEYWAY_PROVIDER_SOFTWARE_H */
