// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl key generate, key import and key reseal, which have a card make a blob. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "key_private.h"
#include "key_sealed.h"
#include "key_words.h"
#include "keywayctl.h"
#include "libuser/ossl/pkey.h"
#include "output.h"

struct settings {
	const char *type;
	unsigned int uses;
	uint64_t expires;
	struct passphrase passphrase;
	enum output_mode mode;
};

/* It points into itself, so it cannot be copied. */
struct blob {
	unsigned char bytes[KEYWAY_SEALED_MAX];
	ssize_t length; /* or an error */
	struct keyway_sealed_info info;
};

static struct settings parse_options(int argc, char **argv, const struct option *options)
{
	struct settings settings = { .type = DEFAULT_TYPE };
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 't')
			settings.type = optarg;
		else if (option == 'u')
			settings.uses |= parse_uses(optarg);
		else if (option == 'e')
			settings.expires = parse_expiry(optarg);
		else if (option == 'f')
			settings.mode = OUTPUT_FORCE;
		else
			passphrase_option(&settings.passphrase, option);
	}
	return settings;
}

/* A key that decrypts can be made to answer questions about padding, so that has to be asked for. */
static unsigned int choose_uses(const struct kw_key_info *type, unsigned int asked)
{
	unsigned int foreign = asked & ~type->uses;

	if (foreign)
		die(EXIT_USAGE, "an %s key cannot %s", type->openssl_type ?: type->title,
		    uses_word(foreign).text);
	return asked ?: (type->uses & KEYWAY_USE_SIGN) ?: type->uses;
}

/* Nothing is written until a card has shown that it can open the new blob. */
static int prove(struct blob *blob)
{
	return blob->length < 0 ? blob->length :
				  sealed_prove(blob->bytes, blob->length, &blob->info);
}

static void save(struct blob *blob, const char *path, enum output_mode mode)
{
	int error = prove(blob);

	if (blob->length == -ENOKEY)
		die(EXIT_FAILURE,
		    "cannot seal a key: no card in service has a master key, or only one that another card has replaced");
	if (blob->length == -EPERM)
		die(EXIT_FAILURE, "cannot seal a key: the host forbids importing keys");
	if (blob->length == -EKEYEXPIRED)
		die(EXIT_FAILURE, "cannot seal a key: its expiry has passed, by the host's clock");
	if (blob->length == -EOPNOTSUPP)
		die(EXIT_FAILURE, "cannot seal a key: no card in service has that algorithm");
	if (error)
		die(EXIT_FAILURE, "cannot seal a key: %s", keyway_strerror(error));
	sealed_write(path, mode, (struct keyway_field){ blob->bytes, blob->length });
	printf("%s: %s key to %s, sealed under master key %s\n", path, type_word(&blob->info).text,
	       uses_word(blob->info.uses).text, master_word(&blob->info).text);
}

int key_generate_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "type", required_argument, NULL, 't' },
		{ "use", required_argument, NULL, 'u' },
		{ "expires", required_argument, NULL, 'e' },
		{ "force", no_argument, NULL, 'f' },
		{},
	};
	struct settings settings = parse_options(argc, argv, options);
	unsigned int bits;
	const struct kw_key_info *type = parse_type(settings.type, &bits);
	unsigned int uses = choose_uses(type, settings.uses);
	const char *path;
	struct blob blob = {};

	if (optind == argc)
		die(EXIT_USAGE, "%s needs a file for the sealed key", argv[0]);
	path = argv[optind++];
	refuse_further_arguments(argc, argv);
	if (type->type == KW_KEY_AES_XTS && settings.expires)
		die(EXIT_USAGE,
		    "a disk's key takes no --expires: the disk would be lost on that day");
	sealed_check_destination(path, settings.mode);

	blob.length = keyway_sealed_generate_until(library(), type->type, bits, uses,
						   settings.expires, blob.bytes,
						   sizeof(blob.bytes));
	save(&blob, path, settings.mode);
	return EXIT_SUCCESS;
}

static void seal(const EVP_PKEY *pkey, unsigned int uses, uint64_t expires, struct blob *blob)
{
	struct keyway_key *key = NULL;
	struct key_fields *fields = allocated(OPENSSL_secure_zalloc(sizeof(*fields)));
	int error = key_fields_from_pkey(pkey, fields) ?:
			    keyway_key_transient(library(), fields->type, fields->field,
						 fields->count, &key);

	OPENSSL_secure_clear_free(fields, sizeof(*fields));
	blob->length =
		error ?: keyway_seal_until(key, uses, expires, blob->bytes, sizeof(blob->bytes));
	keyway_key_close(key);
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int key_import_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "use", required_argument, NULL, 'u' },
		{ "expires", required_argument, NULL, 'e' },
		PASSPHRASE_FILE_OPTION,
		PASSPHRASE_FD_OPTION,
		{ "force", no_argument, NULL, 'f' },
		{},
	};
	struct settings settings = parse_options(argc, argv, options);
	const char *source, *path;
	struct blob blob = {};
	EVP_PKEY *pkey;

	if (argc - optind < 2)
		die(EXIT_USAGE, "%s needs the key's file, and then a file for the sealed key",
		    argv[0]);
	source = argv[optind++];
	path = argv[optind++];
	refuse_further_arguments(argc, argv);
	if (is_same_file(strcmp(source, "-") != 0 ? source : "/dev/stdin", path))
		die(EXIT_FAILURE,
		    "%s is the original, which sealing cannot give back; name another file", path);
	sealed_check_destination(path, settings.mode);

	pkey = private_key_read(source, &settings.passphrase);
	seal(pkey, choose_uses(kw_key_info(pkey_type(pkey)), settings.uses), settings.expires,
	     &blob);
	EVP_PKEY_free(pkey);
	save(&blob, path, settings.mode);
	return EXIT_SUCCESS;
}

static bool is_same_key(const struct keyway_sealed_info *a, const struct keyway_sealed_info *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->fields); i++) {
		if (a->fields[i].length != b->fields[i].length ||
		    memcmp(a->fields[i].data, b->fields[i].data, a->fields[i].length) != 0)
			return false;
	}
	return a->type == b->type && a->uses == b->uses;
}

/* Whatever else the file holds, such as a certificate, stays. */
static void replace_blob(const struct sealed_file *file, const struct blob *blob,
			 const struct passphrase *passphrase)
{
	const struct input *old = &file->input;
	BIO *key = allocated(BIO_new(BIO_s_mem()));
	size_t rest = old->length - file->found.end, key_length, length;
	char *key_bytes, *text, *end;

	sealed_write_like(file, (struct keyway_field){ blob->bytes, blob->length }, passphrase,
			  key);
	key_length = BIO_get_mem_data(key, &key_bytes);
	length = file->found.start + key_length + rest;
	text = allocated(OPENSSL_secure_malloc(length));
	end = mempcpy(text, old->bytes, file->found.start);
	end = mempcpy(end, key_bytes, key_length);
	memcpy(end, old->bytes + file->found.end, rest);
	output_write(old->name, OUTPUT_UPDATE, text, length);
	OPENSSL_secure_clear_free(text, length);
	BIO_free(key);
}

static void reseal_file(const char *path, struct passphrase *passphrase)
{
	struct sealed_file file;
	struct blob blob = {};
	int error;

	sealed_check_destination(path, OUTPUT_UPDATE);
	file = sealed_read(path, passphrase);
	/* A second key would be left under a master key that is about to go. */
	if (file.found.count[CONTENT_SEALED] > 1)
		die(EXIT_FAILURE, "%s holds more than one key; put each in a file of its own",
		    path);
	if (file.found.fault)
		die(EXIT_FAILURE, "%s %s", path, file.found.fault);
	blob.length = keyway_reseal(library(), file.found.key.bytes, file.found.key.length,
				    blob.bytes, sizeof(blob.bytes));
	error = prove(&blob);
	if (blob.length == -ENOKEY)
		die(EXIT_FAILURE,
		    "cannot reseal %s: no card in service has %s as its previous master key, or as one that no card has replaced",
		    path, master_word(&file.info).text);
	if (!error && !is_same_key(&file.info, &blob.info))
		error = -EIO;
	if (error)
		die(EXIT_FAILURE, "cannot reseal %s: %s", path, keyway_strerror(error));

	if (blob.info.master == file.info.master) {
		printf("%s: already under master key %s\n", path, master_word(&blob.info).text);
	} else {
		replace_blob(&file, &blob, passphrase);
		printf("%s: resealed under master key %s\n", path, master_word(&blob.info).text);
	}
	sealed_free(&file);
}

int key_reseal_main(int argc, char **argv)
{
	static const struct option options[] = { PASSPHRASE_FILE_OPTION, PASSPHRASE_FD_OPTION, {} };
	struct settings settings = parse_options(argc, argv, options);

	if (optind == argc)
		die(EXIT_USAGE, "%s needs the file of a sealed key", argv[0]);
	for (int i = optind; i < argc; i++)
		reseal_file(argv[i], &settings.passphrase);
	input_wipe(&settings.passphrase.text);
	return EXIT_SUCCESS;
}
