// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/sha.h>

#include "key_find.h"
#include "key_private.h"
#include "key_words.h"
#include "keywayctl.h"
#include "libuser/ossl/pkey.h"
#include "time_limit.h"

static struct word algorithm_name(const struct kw_key_info *type)
{
	return word_printf("%s", type->openssl_type);
}

static struct word curve_title(const struct kw_key_info *type)
{
	return word_printf("%s", type->openssl_group ? type->title : "");
}

static void check_type(const char *name, const EVP_PKEY *key)
{
	char curve[64] = "an unnamed curve";

	if (EVP_PKEY_is_a(key, "RSA-PSS"))
		die(EXIT_FAILURE,
		    "%s is an RSA-PSS key; sealed, it would be plain RSA, and would not match its certificate",
		    name);
	if (pkey_type(key))
		return;
	kw_for_each(type, kw_key_types) {
		if (!type->uses || !EVP_PKEY_is_a(key, type->openssl_type))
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
		     EVP_PKEY_sign(context, signature, &length, digest, sizeof(digest)) > 0 &&
		     EVP_PKEY_verify_init(context) > 0 &&
		     EVP_PKEY_verify(context, signature, length, digest, sizeof(digest)) > 0;

	EVP_PKEY_CTX_free(context);
	return match;
}

static struct key_block only_key(const struct input *input)
{
	struct found found = key_find(input);

	if (found.fault)
		die(EXIT_FAILURE, "%s %s", input->name, found.fault);
	if (!found.count[CONTENT_PRIVATE])
		die(EXIT_FAILURE, "cannot import %s: it holds %s", input->name,
		    found_description(&found));
	if (found_keys(&found) > 1)
		die(EXIT_FAILURE, "%s holds more than one key; put each in a file of its own",
		    input->name);
	return found.key;
}

EVP_PKEY *private_key_read(const char *path, struct passphrase *passphrase)
{
	struct key_block block;
	struct input input;
	int error = input_load(path, &input);
	const unsigned char *der;
	bool encrypted;
	EVP_PKEY *key;

	if (error)
		die(EXIT_FAILURE, "%s %s", input.name, input_strerror(error));
	block = only_key(&input);
	input_wipe(&input);

	encrypted = envelope_is_present(&block);
	if (encrypted)
		X509_SIG_free(envelope_open(input.name, &block, passphrase));
	input_wipe(&passphrase->text);
	if (key_unwrap_sealed(&block))
		die(EXIT_FAILURE, "cannot import %s: it holds a key that is already sealed",
		    input.name);

	time_limit_parsing(input.name);
	der = block.bytes;
	key = d2i_AutoPrivateKey(NULL, &der, block.length);
	key_block_wipe(&block);
	if (!key && encrypted)
		envelope_refuse(input.name);
	if (!key)
		die(EXIT_FAILURE,
		    "%s is damaged, or is no PKCS#1, PKCS#8 or SEC1 key that OpenSSL knows",
		    input.name);
	check_type(input.name, key);
	if (!halves_match(key))
		die(EXIT_FAILURE, "%s is damaged: its private and public values do not match",
		    input.name);
	time_limit_clear();
	return key;
}
