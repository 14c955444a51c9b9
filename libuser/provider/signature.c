// SPDX-License-Identifier: BSD-2-Clause
/*
 * Signatures, up to where the families part. We hash a message ourselves, so the default
 * provider's context is always one that takes a digest.
 */
#include "alg/families.h"
#include "dispatch.h"
#include "signature_message.h"

/* With no key, it starts again with the last one. */
static int start(struct operation *operation, int id, struct key *key, const OSSL_PARAM params[])
{
	OSSL_FUNC_signature_sign_init_fn *init = software_function(operation->functions->table, id);

	EVP_MD_CTX_free(operation->hashing);
	operation->hashing = NULL;
	operation->plan.known = false;
	if (key)
		key_hold(&operation->key, key);
	return init(operation->software, key ? key->software : NULL, params);
}

DEFINE_INIT(sign_init, start, SIGNATURE_SIGN_INIT)
DEFINE_INIT(verify_init, start, SIGNATURE_VERIFY_INIT)
DEFINE_INIT(recover_init, start, SIGNATURE_VERIFY_RECOVER_INIT)

static int sign(void *context, unsigned char *out, size_t *out_length, size_t room,
		const unsigned char *digest, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_sign_fn *on_cpu = SOFTWARE(operation, SIGNATURE_SIGN);

	return operation_sign(operation, on_cpu, out, out_length, room,
			      (struct keyway_field){ digest, length });
}

static int verify(void *context, const unsigned char *signature, size_t signature_length,
		  const unsigned char *digest, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_verify_fn *on_cpu = SOFTWARE(operation, SIGNATURE_VERIFY);

	return operation_verify(operation, on_cpu,
				(struct keyway_field){ signature, signature_length },
				(struct keyway_field){ digest, length });
}

static int set_params(void *context, const OSSL_PARAM params[])
{
	struct operation *operation = context;
	const OSSL_PARAM *digest = OSSL_PARAM_locate_const(params, OSSL_SIGNATURE_PARAM_DIGEST);
	char name[DIGEST_NAME_MAX], *to = name;

	if (digest && operation->hashing &&
	    (!OSSL_PARAM_get_utf8_string(digest, &to, sizeof(name)) ||
	     !EVP_MD_is_a(EVP_MD_CTX_get0_md(operation->hashing), name)))
		return provider_error(operation->provider, REASON_DIGEST_FIXED, NULL);
	operation->plan.known = false;
	return operation_set_params(operation, params);
}

/* The card's digests are fetched only once. */
static bool digest_start(struct provider *provider, EVP_MD_CTX *hashing, const char *name,
			 const OSSL_PARAM params[])
{
	enum keyway_hash hash = hash_by_name(name);
	EVP_MD *digest = provider->digests[hash], *none = NULL;
	bool started;

	if (digest)
		return EVP_DigestInit_ex2(hashing, digest, params);

	digest = EVP_MD_fetch(provider->libctx, name, NULL);
	started = digest && EVP_DigestInit_ex2(hashing, digest, params);
	if (!hash || !atomic_compare_exchange_strong(&provider->digests[hash], &none, digest))
		EVP_MD_free(digest);
	return started;
}

/* With no name, the digest is the one that the parameters or the key chose. */
static int start_hashing(struct operation *operation, const char *name, const OSSL_PARAM params[])
{
	char chosen[DIGEST_NAME_MAX] = "";
	OSSL_PARAM digest[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST,
						 name ? (char *)name : chosen,
						 name ? 0 : sizeof(chosen)),
		OSSL_PARAM_END,
	};
	EVP_MD_CTX *hashing;

	if (name ? !operation_set_params(operation, digest) :
		   !operation_get_params(operation, digest))
		return 0;
	hashing = EVP_MD_CTX_new();
	if (!hashing || !digest_start(operation->provider, hashing, name ?: chosen, params)) {
		EVP_MD_CTX_free(hashing);
		return 0;
	}
	operation->hashing = hashing;
	return 1;
}

static int digest_sign_init(void *operation, const char *name, void *key, const OSSL_PARAM params[])
{
	return sign_init(operation, key, params) && start_hashing(operation, name, params);
}

static int digest_verify_init(void *operation, const char *name, void *key,
			      const OSSL_PARAM params[])
{
	return verify_init(operation, key, params) && start_hashing(operation, name, params);
}

static int digest_update(void *context, const unsigned char *data, size_t length)
{
	struct operation *operation = context;

	return operation->hashing && EVP_DigestUpdate(operation->hashing, data, length);
}

static int digest_sign_final(void *context, unsigned char *signature, size_t *length, size_t room)
{
	struct operation *operation = context;
	uint8_t digest[EVP_MAX_MD_SIZE];
	unsigned int size = 0;

	if (!operation->hashing ||
	    (signature && !EVP_DigestFinal_ex(operation->hashing, digest, &size)))
		return 0;
	return sign(operation, signature, length, room, digest, size);
}

static int digest_verify_final(void *context, const unsigned char *signature, size_t length)
{
	struct operation *operation = context;
	uint8_t digest[EVP_MAX_MD_SIZE];
	unsigned int size;

	if (!operation->hashing || !EVP_DigestFinal_ex(operation->hashing, digest, &size))
		return 0;
	return verify(operation, signature, length, digest, size);
}

static int get_digest_params(void *context, OSSL_PARAM params[])
{
	struct operation *operation = context;

	return operation->hashing && EVP_MD_CTX_get_params(operation->hashing, params);
}

static int set_digest_params(void *context, const OSSL_PARAM params[])
{
	struct operation *operation = context;

	return operation->hashing && EVP_MD_CTX_set_params(operation->hashing, params);
}

static const OSSL_PARAM *gettable_digest_params(void *context)
{
	return EVP_MD_CTX_gettable_params(((struct operation *)context)->hashing);
}

static const OSSL_PARAM *settable_digest_params(void *context)
{
	return EVP_MD_CTX_settable_params(((struct operation *)context)->hashing);
}

DEFINE_CREATE_SIGNATURE(rsa)
DEFINE_CREATE_SIGNATURE(ecdsa)
DEFINE_PARAM_LISTS(rsa)
DEFINE_PARAM_LISTS(ecdsa)

#define SIGNATURE_FUNCTIONS(name)                                                                 \
	CONTEXT_FUNCTIONS(SIGNATURE, name), PARAM_FUNCTIONS(SIGNATURE, name, set_params),         \
		DISPATCH(SIGNATURE_SIGN_INIT, sign_init), DISPATCH(SIGNATURE_SIGN, sign),         \
		DISPATCH(SIGNATURE_VERIFY_INIT, verify_init), DISPATCH(SIGNATURE_VERIFY, verify), \
		DISPATCH(SIGNATURE_DIGEST_SIGN_INIT, digest_sign_init),                           \
		DISPATCH(SIGNATURE_DIGEST_SIGN_UPDATE, digest_update),                            \
		DISPATCH(SIGNATURE_DIGEST_SIGN_FINAL, digest_sign_final),                         \
		DISPATCH(SIGNATURE_DIGEST_VERIFY_INIT, digest_verify_init),                       \
		DISPATCH(SIGNATURE_DIGEST_VERIFY_UPDATE, digest_update),                          \
		DISPATCH(SIGNATURE_DIGEST_VERIFY_FINAL, digest_verify_final),                     \
		DISPATCH(SIGNATURE_GET_CTX_MD_PARAMS, get_digest_params),                         \
		DISPATCH(SIGNATURE_GETTABLE_CTX_MD_PARAMS, gettable_digest_params),               \
		DISPATCH(SIGNATURE_SET_CTX_MD_PARAMS, set_digest_params),                         \
		DISPATCH(SIGNATURE_SETTABLE_CTX_MD_PARAMS, settable_digest_params)

static const OSSL_DISPATCH rsa_functions[] = {
	SIGNATURE_FUNCTIONS(rsa),
	DISPATCH(SIGNATURE_VERIFY_RECOVER_INIT, recover_init),
	DISPATCH(SIGNATURE_VERIFY_RECOVER, rsa_recover),
	{},
};

static const OSSL_DISPATCH ecdsa_functions[] = { SIGNATURE_FUNCTIONS(ecdsa), {} };

const OSSL_ALGORITHM signature_algorithms[] = {
	{ "ML-DSA-44", PROPERTIES, ml_dsa_44_signature, "Keyway ML-DSA-44" },
	{ "ML-DSA-65", PROPERTIES, ml_dsa_65_signature, "Keyway ML-DSA-65" },
	{ "ML-DSA-87", PROPERTIES, ml_dsa_87_signature, "Keyway ML-DSA-87" },
	{ "ED25519", PROPERTIES, ed25519_signature, "Keyway Ed25519" },
	{ "RSA", PROPERTIES, rsa_functions, "Keyway RSA signatures" },
	{ "ECDSA", PROPERTIES, ecdsa_functions, "Keyway ECDSA" },
	{},
};
