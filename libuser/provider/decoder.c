// SPDX-License-Identifier: BSD-2-Clause
/*
 * The decoders. Ordinary keys need none, since OpenSSL copies them to us to use them. But it
 * generates a key with the provider that holds the group, so DH's groups have to be read as ours.
 *
 * A decoder that does not know its input succeeds without calling back, and the next is tried.
 */
#include <openssl/core_object.h>

#include "alg/families.h"
#include "decoder_sealed.h"
#include "dispatch.h"

static void *create(void *provider)
{
	return provider;
}

static void destroy(void *provider)
{
	(void)provider;
}

/* These two keep us from being tried on the public key of every certificate. */
static int wants_private_key(void *provider, int selection)
{
	(void)provider;
	return !selection || (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
}

static int wants_only_group(void *provider, int selection)
{
	(void)provider;
	return !(selection & OSSL_KEYMGMT_SELECT_KEYPAIR);
}

struct group {
	const struct software_keymgmt *keymgmt;
	void *data;
};

static int take_group(const OSSL_PARAM params[], void *argument)
{
	const OSSL_PARAM *reference = OSSL_PARAM_locate_const(params, OSSL_OBJECT_PARAM_REFERENCE);
	struct group *group = argument;

	if (reference)
		group->data = group->keymgmt->load(reference->data, reference->data_size);
	return 1;
}

static int decode_group(void *context, OSSL_CORE_BIO *bio, int selection, OSSL_CALLBACK *callback,
			void *argument, OSSL_PASSPHRASE_CALLBACK *ask_passphrase,
			void *passphrase_argument)
{
	struct provider *provider = context;
	const OSSL_DISPATCH *table = provider->software->dh_group_decoder;
	OSSL_FUNC_decoder_newctx_fn *create_software = FUNCTION(table, DECODER_NEWCTX);
	OSSL_FUNC_decoder_decode_fn *decode = FUNCTION(table, DECODER_DECODE);
	OSSL_FUNC_decoder_freectx_fn *destroy_software = FUNCTION(table, DECODER_FREECTX);
	struct group group = { .keymgmt = &provider->software->keymgmt[KIND_DH] };
	struct key *key;
	void *decoder;
	int ok;

	if (!provider_allows_default(provider))
		return 1;
	decoder = create_software(provider->software_ctx);
	if (!decoder)
		return 0;
	ok = decode(decoder, bio, selection, take_group, &group, ask_passphrase,
		    passphrase_argument);
	destroy_software(decoder);
	if (!group.data)
		return ok;

	key = key_wrap(provider, &dh_algorithm, group.data);
	ok = key && key_offer(key, "DH", callback, argument);
	key_put(key);
	return ok;
}

#define DEFINE_DECODER(name, wants)                       \
	static const OSSL_DISPATCH name##_functions[] = { \
		DISPATCH(DECODER_NEWCTX, create),         \
		DISPATCH(DECODER_FREECTX, destroy),       \
		DISPATCH(DECODER_DOES_SELECTION, wants),  \
		DISPATCH(DECODER_DECODE, decode_##name),  \
		{},                                       \
	}

#define DEFINE_SEALED_DECODER(name, wants, function, ...)                           \
	static int decode_##name(void *provider, OSSL_CORE_BIO *bio, int selection, \
				 OSSL_CALLBACK *callback, void *argument,           \
				 OSSL_PASSPHRASE_CALLBACK *ask_passphrase,          \
				 void *passphrase_argument)                         \
	{                                                                           \
		(void)selection;                                                    \
		(void)ask_passphrase;                                               \
		(void)passphrase_argument;                                          \
		return function(provider, bio, callback, argument, ##__VA_ARGS__);  \
	}                                                                           \
	DEFINE_DECODER(name, wants)

#define DEFINE_KEY_DECODER(name) \
	DEFINE_SEALED_DECODER(name, wants_private_key, decode_sealed_key, &name##_algorithm)

DEFINE_SEALED_DECODER(pem, NULL, decode_sealed_pem);
DEFINE_SEALED_DECODER(der, wants_private_key, decode_sealed_der);
DEFINE_KEY_DECODER(rsa);
DEFINE_KEY_DECODER(ec);
DEFINE_KEY_DECODER(ml_dsa_44);
DEFINE_KEY_DECODER(ml_dsa_65);
DEFINE_KEY_DECODER(ml_dsa_87);
DEFINE_KEY_DECODER(ml_kem_768);
DEFINE_KEY_DECODER(ml_kem_1024);
DEFINE_KEY_DECODER(ed25519);
DEFINE_KEY_DECODER(x25519);
DEFINE_KEY_DECODER(rsa_pss);
DEFINE_DECODER(group, wants_only_group);

#define FROM_DER PROPERTIES ",input=der,structure="
#define SEALED(name, functions)                                                           \
	{                                                                                 \
		name, FROM_DER SEALED_STRUCTURE, functions, "Keyway sealed " name " keys" \
	}

const OSSL_ALGORITHM decoder_algorithms[] = {
	SEALED("ML-DSA-44", ml_dsa_44_functions),
	SEALED("ML-DSA-65", ml_dsa_65_functions),
	SEALED("ML-DSA-87", ml_dsa_87_functions),
	SEALED("ML-KEM-768", ml_kem_768_functions),
	SEALED("ML-KEM-1024", ml_kem_1024_functions),
	{ "DER", PROPERTIES ",input=pem", pem_functions, "Keyway sealed keys in PEM" },
	{ "DER", PROPERTIES ",input=der", der_functions, "Keyway sealed keys in DER" },
	SEALED("RSA", rsa_functions),
	SEALED("EC", ec_functions),
	SEALED("ED25519", ed25519_functions),
	SEALED("X25519", x25519_functions),
	SEALED("RSA-PSS", rsa_pss_functions),
	{ "DH", FROM_DER "type-specific", group_functions, "Keyway DH groups" },
	{},
};
