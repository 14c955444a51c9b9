// SPDX-License-Identifier: BSD-2-Clause
/*
 * The decoders. Ordinary keys need none, since OpenSSL copies them to us to use them. But it
 * generates a key with the provider that holds the group, so DH's groups have to be read as ours.
 */
#include <openssl/core_object.h>

#include "decoder_sealed.h"
#include "watch.h"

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

int decoder_pass_key(struct key *key, const char *type_name, OSSL_CALLBACK *callback,
		     void *argument)
{
	int type = OSSL_OBJECT_PKEY;
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
		OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char *)type_name, 0),
		OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof(struct key *)),
		OSSL_PARAM_END,
	};

	return callback(params, argument);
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
	const struct software_decoder *functions = &provider->software->dh_group;
	struct group group = { .keymgmt = &provider->software->keymgmt[KIND_DH] };
	struct key *key;
	void *decoder;
	int ok;

	if (!watch_allows_default(provider))
		return 1;
	decoder = functions->create(provider->software_ctx);
	if (!decoder)
		return 0;
	ok = functions->decode(decoder, bio, selection, take_group, &group, ask_passphrase,
			       passphrase_argument);
	functions->destroy(decoder);
	if (!group.data)
		return ok;

	key = key_wrap(provider, KIND_DH, group.data);
	ok = key && decoder_pass_key(key, "DH", callback, argument);
	key_put(key);
	return ok;
}

static const OSSL_DISPATCH pem_functions[] = {
	DISPATCH(DECODER_NEWCTX, create),
	DISPATCH(DECODER_FREECTX, destroy),
	DISPATCH(DECODER_DECODE, decode_sealed_pem),
	{},
};

static const OSSL_DISPATCH der_functions[] = {
	DISPATCH(DECODER_NEWCTX, create),
	DISPATCH(DECODER_FREECTX, destroy),
	DISPATCH(DECODER_DOES_SELECTION, wants_private_key),
	DISPATCH(DECODER_DECODE, decode_sealed_der),
	{},
};

static const OSSL_DISPATCH rsa_functions[] = {
	DISPATCH(DECODER_NEWCTX, create),
	DISPATCH(DECODER_FREECTX, destroy),
	DISPATCH(DECODER_DOES_SELECTION, wants_private_key),
	DISPATCH(DECODER_DECODE, decode_sealed_rsa),
	{},
};

static const OSSL_DISPATCH ec_functions[] = {
	DISPATCH(DECODER_NEWCTX, create),
	DISPATCH(DECODER_FREECTX, destroy),
	DISPATCH(DECODER_DOES_SELECTION, wants_private_key),
	DISPATCH(DECODER_DECODE, decode_sealed_ec),
	{},
};

static const OSSL_DISPATCH group_functions[] = {
	DISPATCH(DECODER_NEWCTX, create),
	DISPATCH(DECODER_FREECTX, destroy),
	DISPATCH(DECODER_DOES_SELECTION, wants_only_group),
	DISPATCH(DECODER_DECODE, decode_group),
	{},
};

#define FROM_DER PROPERTIES ",input=der,structure="

const OSSL_ALGORITHM decoder_algorithms[] = {
	{ "DER", PROPERTIES ",input=pem", pem_functions, "Keyway sealed keys in PEM" },
	{ "DER", PROPERTIES ",input=der", der_functions, "Keyway sealed keys in DER" },
	{ "RSA", FROM_DER SEALED_STRUCTURE, rsa_functions, "Keyway sealed RSA keys" },
	{ "EC", FROM_DER SEALED_STRUCTURE, ec_functions, "Keyway sealed EC keys" },
	{ "DH", FROM_DER "type-specific", group_functions, "Keyway DH groups" },
	{},
};
