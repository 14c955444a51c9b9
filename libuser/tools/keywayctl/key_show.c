// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl key show and key public. */
#include <errno.h>
#include <openssl/pem.h>
#include <string.h>

#include "cards.h"
#include "key_sealed.h"
#include "key_words.h"
#include "keywayctl.h"

struct digest_text {
	char text[2 * SHA256_DIGEST_LENGTH + 1];
};

/* Sets @json if it is among the @options and is given. */
static struct sealed_file read_only_argument(int argc, char **argv, const struct option *options,
					     bool *json)
{
	struct passphrase passphrase = {};
	struct sealed_file file;
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'j')
			*json = true;
		else
			passphrase_option(&passphrase, option);
	}
	if (optind == argc)
		die(EXIT_USAGE, "%s needs the file of a sealed key", argv[0]);
	optind++;
	refuse_further_arguments(argc, argv);
	file = sealed_read(argv[optind - 1], &passphrase);
	input_wipe(&passphrase.text);
	if (found_keys(&file.found) > 1)
		complain("%s holds more than one key; programs use the first, which this is",
			 file.input.name);
	return file;
}

static struct digest_text digest_of(const void *bytes, size_t length)
{
	unsigned char digest[SHA256_DIGEST_LENGTH];
	struct digest_text hex;

	allocated(SHA256(bytes, length, digest));
	for (size_t i = 0; i < sizeof(digest); i++)
		snprintf(hex.text + 2 * i, 3, "%02x", digest[i]);
	return hex;
}

/* As the host's daemon takes it. */
static struct digest_text public_key_digest(const struct sealed_file *file)
{
	struct keyway_field name = file->info.fields[KEYWAY_STRING_PUBLIC];
	enum kw_family family = kw_key_info(file->info.type)->family;
	unsigned char *der = NULL;
	struct digest_text hex;
	X509_PUBKEY *key;
	int length;

	if (family == KW_FAMILY_AES)
		return digest_of(name.data, name.length);
	key = sealed_public_key(file, family == KW_FAMILY_RSA ? KEYWAY_KEY_RSA : file->info.type);
	length = i2d_X509_PUBKEY(key, &der);
	hex = digest_of(allocated(der), length);
	OPENSSL_free(der);
	X509_PUBKEY_free(key);
	return hex;
}

/* The file has been inspected, so this cannot fail. */
static struct keyway_sealed_terms terms_of(const struct sealed_file *file)
{
	struct keyway_sealed_terms terms;

	keyway_sealed_read_terms(file->found.key.bytes, file->found.key.length, &terms);
	return terms;
}

static bool serves(const struct card *card, enum master_key which, const struct sealed_file *file)
{
	return card_in_service(card) &&
	       !strcmp(card->master_keys[which].text, master_word(&file->info).text);
}

/* Returns whether there were any. */
static bool print_cards(const char *lead, const struct cards *cards, enum master_key which,
			const struct sealed_file *file)
{
	bool any = false;

	for_each_card(card, cards) {
		if (serves(card, which, file)) {
			printf("%s%s", any ? ", " : lead, card->name.text);
			any = true;
		}
	}
	return any;
}

static void print_text(const struct sealed_file *file, const struct cards *cards, int error)
{
	struct digest_text digest = public_key_digest(file);

	printf("type        %s\n", type_word(&file->info).text);
	printf("uses        %s\n", uses_word(file->info.uses).text);
	printf("public key  SHA-256 %s\n", digest.text);
	printf("origin      %s\n", kw_origin_names[terms_of(file).origin]);
	printf("expires     %s\n", expiry_word(terms_of(file).expires).text);
	printf("format      %u\n", file->info.version);
	printf("master key  %s\n", master_word(&file->info).text);
	printf("usable      ");
	if (error)
		printf("no: %s", keyway_strerror(error));
	else if (!print_cards("yes, on ", cards, MASTER_PRESENT, file))
		printf("yes"); /* in a container without the cards' sysfs */
	if (error != -EILSEQ && print_cards("\nreseal      it is the previous master key of ",
					    cards, MASTER_PREVIOUS, file))
		printf("; run 'keywayctl key reseal'");
	putchar('\n');
}

static void print_json(const struct sealed_file *file, const struct cards *cards, int error)
{
	json_object *document = json_new_document(), *uses, *present, *previous;

	json_add_text(document, "type", type_word(&file->info).text);
	uses = json_add_array(document, "uses");
	kw_for_each(use, kw_uses) {
		if (file->info.uses & use->bit)
			json_add_text(uses, NULL, use->name);
	}
	json_add_text(document, "public_key_sha256", public_key_digest(file).text);
	json_add_text(document, "origin", kw_origin_names[terms_of(file).origin]);
	if (terms_of(file).expires)
		json_add_text(document, "expires", expiry_word(terms_of(file).expires).text);
	json_add_count(document, "format", file->info.version);
	json_add_text(document, "master_key", master_word(&file->info).text);
	present = json_add_array(document, "cards");
	previous = json_add_array(document, "reseal_cards");
	for_each_card(card, cards) {
		if (!error && serves(card, MASTER_PRESENT, file))
			json_add_text(present, NULL, card->name.text);
		if (error != -EILSEQ && serves(card, MASTER_PREVIOUS, file))
			json_add_text(previous, NULL, card->name.text);
	}
	json_add_flag(document, "usable", !error);
	if (error)
		json_add_text(document, "cause", keyway_strerror(error));
	json_print(document);
}

int key_show_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		PASSPHRASE_FILE_OPTION,
		PASSPHRASE_FD_OPTION,
		{},
	};
	struct sealed_file file;
	struct cards cards;
	bool json = false;
	int error;

	file = read_only_argument(argc, argv, options, &json);
	error = keyway_sealed_check(library(), file.found.key.bytes, file.found.key.length);
	cards = cards_find();
	(json ? print_json : print_text)(&file, &cards, error);
	cards_free(&cards);
	sealed_free(&file);
	/* Any other cause lies outside the file, which may well be described where there is no card. */
	return error == -EILSEQ ? EXIT_FAILURE : EXIT_SUCCESS;
}

int key_public_main(int argc, char **argv)
{
	static const struct option options[] = { PASSPHRASE_FILE_OPTION, PASSPHRASE_FD_OPTION, {} };
	struct sealed_file file;
	bool unused;
	X509_PUBKEY *key;

	file = read_only_argument(argc, argv, options, &unused);
	key = sealed_public_key(&file, file.info.type);
	if (!PEM_write_X509_PUBKEY(stdout, key))
		die(EXIT_FAILURE, "cannot write the public key");
	X509_PUBKEY_free(key);
	sealed_free(&file);
	return EXIT_SUCCESS;
}
