// SPDX-License-Identifier: BSD-2-Clause
/*
 * OpenSSL makes a legacy structure by an export like any other. Another provider must still be
 * refused, or it would try to sign with the public key, and only the callback tells the two apart.
 * We learn that callback by asking for the legacy form of a key of our own.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/err.h>

#include "export.h"
#include "method.h"

static _Atomic(OSSL_CALLBACK *) importers[KINDS];
static __thread bool on_trial;

bool legacy_note_importer(const struct key *key, OSSL_CALLBACK *callback)
{
	if (on_trial)
		importers[key->algorithm->kind] = callback;
	return on_trial;
}

struct trial {
	EVP_PKEY_CTX *maker;
	EVP_PKEY *pkey;
};

static int make_trial_key(const OSSL_PARAM params[], void *argument)
{
	struct trial *trial = argument;

	return EVP_PKEY_fromdata_init(trial->maker) > 0 &&
	       EVP_PKEY_fromdata(trial->maker, &trial->pkey, EVP_PKEY_PUBLIC_KEY,
				 (OSSL_PARAM *)params) > 0;
}

static void find_importer(struct key *key)
{
	struct trial trial = {};

	ERR_set_mark();
	trial.maker = EVP_PKEY_CTX_new_from_name(key->provider->libctx,
						 key_is_rsa(key) ? "RSA" : "EC",
						 PROPERTIES ",-fips");
	if (trial.maker &&
	    key->keymgmt->export_key(key->software, EVP_PKEY_PUBLIC_KEY, make_trial_key, &trial)) {
		on_trial = true;
		if (key_is_rsa(key))
			EVP_PKEY_get0_RSA(trial.pkey);
		else
			EVP_PKEY_get0_EC_KEY(trial.pkey);
		on_trial = false;
	}
	EVP_PKEY_free(trial.pkey);
	EVP_PKEY_CTX_free(trial.maker);
	ERR_pop_to_mark();
}

bool legacy_is_importer(struct key *key, OSSL_CALLBACK *callback)
{
	if (key->algorithm->kind != KIND_RSA && key->algorithm->kind != KIND_EC)
		return false;
	/* We cannot call the functions that would change another libcrypto's structures. */
	if (!key->provider->core.is_ours)
		return false;
	if (!importers[key->algorithm->kind])
		find_importer(key);
	return callback == importers[key->algorithm->kind];
}

/* The importer's argument is a context for the new key, which holds the structure. */
int legacy_export(struct key *key, OSSL_CALLBACK *importer, void *argument)
{
	EVP_PKEY *pkey;

	if (!key->keymgmt->export_key(key->software, EVP_PKEY_PUBLIC_KEY, importer, argument))
		return 0;
	pkey = EVP_PKEY_CTX_get0_pkey(argument);
	if (key_is_rsa(key))
		return legacy_rsa_attach((RSA *)EVP_PKEY_get0_RSA(pkey), key);
	return legacy_ec_attach((EC_KEY *)EVP_PKEY_get0_EC_KEY(pkey), key);
}
