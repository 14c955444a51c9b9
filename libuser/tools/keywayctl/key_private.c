// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/core_names.h>
#include <openssl/sha.h>
#include <string.h>

#include "key_bundle.h"
#include "key_find.h"
#include "key_private.h"
#include "key_words.h"
#include "keywayctl.h"
#include "libuser/ossl/hash.h"
#include "libuser/ossl/pkey.h"
#include "time_limit.h"

static struct word algorithm_name(const struct kw_key_info *type)
{
	return word_printf("%s", type->openssl_type ?: "");
}

static struct word curve_title(const struct kw_key_info *type)
{
	return word_printf("%s", type->openssl_group ? type->title : "");
}

/* A blob keeps no restrictions, so they must allow what OpenSSL does with a key that has none. */
static void check_restrictions(const char *name, const EVP_PKEY *key)
{
	char digest[64] = "SHA1", mgf1[64] = "SHA1";
	int salt;

	if (!EVP_PKEY_get_int_param(key, OSSL_PKEY_PARAM_RSA_PSS_SALTLEN, &salt))
		return;
	EVP_PKEY_get_utf8_string_param(key, OSSL_PKEY_PARAM_RSA_DIGEST, digest, sizeof(digest),
				       NULL);
	EVP_PKEY_get_utf8_string_param(key, OSSL_PKEY_PARAM_RSA_MGF1_DIGEST, mgf1, sizeof(mgf1),
				       NULL);
	if (hash_by_name(digest) != KEYWAY_HASH_SHA256 ||
	    hash_by_name(mgf1) != KEYWAY_HASH_SHA256 || salt > SHA256_DIGEST_LENGTH)
		die(EXIT_FAILURE,
		    "%s is an RSA-PSS key that is restricted to %s, MGF1 with %s and %d bytes of salt; sealed, it would sign with SHA-256",
		    name, digest, mgf1, salt);
}

static void check_seed(const char *name, const EVP_PKEY *key, const struct kw_key_info *type)
{
	size_t length;

	if (type->openssl_seed &&
	    !EVP_PKEY_get_octet_string_param(key, type->openssl_seed, NULL, 0, &length))
		die(EXIT_FAILURE, "%s is an %s key without its seed, which is what gets sealed",
		    name, type->title);
}

static void check_type(const char *name, const EVP_PKEY *key)
{
	char curve[64] = "an unnamed curve";

	if (pkey_type(key) == KEYWAY_KEY_RSA_PSS)
		check_restrictions(name, key);
	if (pkey_type(key)) {
		check_seed(name, key, kw_key_info(pkey_type(key)));
		return;
	}
	kw_for_each(type, kw_key_types) {
		if (!type->uses || !type->openssl_type || !EVP_PKEY_is_a(key, type->openssl_type))
			continue;
		if (!type->openssl_group)
			die(EXIT_FAILURE, "%s is an %s key of %d bits; the card takes %d to %d",
			    name, type->title, EVP_PKEY_get_bits(key), type->min_bits,
			    type->max_bits);
		EVP_PKEY_get_group_name(key, curve, sizeof(curve), NULL);
		die(EXIT_FAILURE, "%s is a key on %s; the card has %s", name, curve,
		    list_sealable_types(curve_title, ", ", " and ").text);
	}
	die(EXIT_FAILURE, "%s is a key of type %s; only %s keys can be sealed", name,
	    EVP_PKEY_get0_type_name(key) ?: "unknown",
	    list_sealable_types(algorithm_name, ", ", " and ").text);
}

/* The card checks this too, but its refusal would not say what is wrong. */
static bool halves_match(EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = allocated(EVP_PKEY_CTX_new(key, NULL));
	unsigned char digest[SHA256_DIGEST_LENGTH] = { 1 }, signature[KW_RSA_MAX_BITS / 8];
	size_t length = sizeof(signature);
	bool match = EVP_PKEY_sign_init(context) > 0 &&
		     EVP_PKEY_CTX_set_signature_md(context, EVP_sha256()) > 0 &&
		     EVP_PKEY_sign(context, signature, &length, digest, sizeof(digest)) > 0 &&
		     EVP_PKEY_verify_init(context) > 0 &&
		     EVP_PKEY_CTX_set_signature_md(context, EVP_sha256()) > 0 &&
		     EVP_PKEY_verify(context, signature, length, digest, sizeof(digest)) > 0;

	EVP_PKEY_CTX_free(context);
	return match;
}

static EVP_PKEY *parse_block(const char *name, struct key_block *block,
			     struct passphrase *passphrase)
{
	bool encrypted = envelope_is_present(block);
	const unsigned char *der;
	EVP_PKEY *key;

	if (encrypted)
		X509_SIG_free(envelope_open(name, block, passphrase));
	if (key_unwrap_sealed(block))
		die(EXIT_FAILURE, "cannot import %s: it holds a key that is already sealed", name);

	time_limit_parsing(name);
	der = block->bytes;
	key = d2i_AutoPrivateKey(NULL, &der, block->length);
	key_block_wipe(block);
	if (!key && encrypted)
		envelope_refuse(name);
	if (!key)
		die(EXIT_FAILURE,
		    "%s is damaged, or is no PKCS#1, PKCS#8 or SEC1 key that OpenSSL knows", name);
	return key;
}

static EVP_PKEY *only_key(const struct input *input, struct passphrase *passphrase)
{
	struct found found = key_find(input);
	unsigned int bundles = found.count[CONTENT_OPENSSH] + found.count[CONTENT_PKCS12];

	if (found.fault)
		die(EXIT_FAILURE, "%s %s", input->name, found.fault);
	if (!found.count[CONTENT_PRIVATE] && !bundles)
		die(EXIT_FAILURE, "cannot import %s: it holds %s", input->name,
		    found_description(&found));
	if (found_keys(&found) + bundles > 1)
		die(EXIT_FAILURE, "%s holds more than one key; put each in a file of its own",
		    input->name);
	if (found.count[CONTENT_OPENSSH])
		return bundle_read_openssh(input, passphrase);
	if (found.count[CONTENT_PKCS12])
		return bundle_read_pkcs12(input, passphrase);
	return parse_block(input->name, &found.key, passphrase);
}

EVP_PKEY *private_key_read(const char *path, struct passphrase *passphrase)
{
	struct input input;
	int error = input_load(path, &input);
	EVP_PKEY *key;

	if (error)
		die(EXIT_FAILURE, "%s %s", input.name, input_strerror(error));
	key = only_key(&input, passphrase);
	input_wipe(&input);
	input_wipe(&passphrase->text);

	time_limit_parsing(input.name);
	check_type(input.name, key);
	/* The public value of a pair of strings is computed, and never read. */
	if (!kw_key_is_string_pair(kw_key_info(pkey_type(key))) && !halves_match(key))
		die(EXIT_FAILURE, "%s is damaged: its private and public values do not match",
		    input.name);
	time_limit_clear();
	return key;
}
